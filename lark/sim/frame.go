package sim

import (
	"encoding/binary"
	"errors"
)

// frame is the long connection's one proto2 message.
type frame struct {
	seqID, logID    uint64
	service, method uint64
	headers         [][2]string
	payload         []byte
}

const (
	methodControl = 0
	methodData    = 1

	wireVarint = 0
	wireBytes  = 2
)

var errBadFrame = errors.New("malformed frame")

func (f frame) header(key string) string {
	for _, h := range f.headers {
		if h[0] == key {
			return h[1]
		}
	}
	return ""
}

func (f frame) marshal() []byte {
	var b []byte
	// Fields 1 to 4 are required, so they are written even when zero.
	for i, value := range []uint64{f.seqID, f.logID, f.service, f.method} {
		b = binary.AppendUvarint(append(b, byte(i+1)<<3|wireVarint), value)
	}
	for _, h := range f.headers {
		b = appendBytes(b, 5, appendBytes(appendBytes(nil, 1, []byte(h[0])), 2, []byte(h[1])))
	}
	return appendBytes(b, 8, f.payload)
}

func appendBytes(b []byte, number byte, value []byte) []byte {
	return append(binary.AppendUvarint(append(b, number<<3|wireBytes), uint64(len(value))), value...)
}

func parseFrame(data []byte) (frame, error) {
	var f frame
	required := map[uint64]*uint64{1: &f.seqID, 2: &f.logID, 3: &f.service, 4: &f.method}
	fields, err := parseFields(data)
	if err != nil {
		return f, err
	}
	for _, field := range fields {
		if target, ok := required[field.number]; ok {
			*target = field.varint
			delete(required, field.number)
		}
		switch field.number {
		case 5:
			pair, err := parseFields(field.bytes)
			if err != nil || len(pair) != 2 {
				return f, errBadFrame
			}
			f.headers = append(f.headers, [2]string{string(pair[0].bytes), string(pair[1].bytes)})
		case 8:
			f.payload = field.bytes
		}
	}
	if len(required) > 0 {
		return f, errors.New("frame without its required fields")
	}
	return f, nil
}

type protoField struct {
	number, varint uint64
	bytes          []byte
}

func parseFields(data []byte) ([]protoField, error) {
	var fields []protoField
	for len(data) > 0 {
		key, n := binary.Uvarint(data)
		if n <= 0 {
			return nil, errBadFrame
		}
		value, m := binary.Uvarint(data[n:])
		if m <= 0 {
			return nil, errBadFrame
		}
		data = data[n+m:]
		switch {
		case key&7 == wireVarint:
			fields = append(fields, protoField{number: key >> 3, varint: value})
		case key&7 == wireBytes && value <= uint64(len(data)):
			fields = append(fields, protoField{number: key >> 3, bytes: data[:value]})
			data = data[value:]
		default:
			return nil, errBadFrame
		}
	}
	return fields, nil
}

package jsonfile

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Text returns a copy of a hand-edited file as UTF-8 with LF line ends and no byte order mark.
func Text(data []byte) ([]byte, error) {
	if len(data) > MaxSize {
		return nil, errors.New("the file is larger than the limit of 1 MB")
	}
	if order, ok := utf16Order(data); ok {
		var err error
		if data, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	data = bytes.TrimLeft(data, "\ufeff")
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return nil, errorAt(data, at, "this is neither UTF-8 nor UTF-16 (is it GBK or ANSI?); save the file as UTF-8")
		}
		at += size
	}
	return data, nil
}

// utf16Order goes by the byte order mark, or else by the zero half of a first ASCII character.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(data) < 2:
		return order, false
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}

func errorAt(text []byte, offset int, cause string) error {
	return &Error{Line: 1 + bytes.Count(text[:offset], []byte("\n")), Cause: cause}
}

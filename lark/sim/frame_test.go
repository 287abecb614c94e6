package sim

import (
	"bytes"
	"slices"
	"testing"
)

// The ping that the SDK sends for service 7.
const goldenPing = "\x08\x00\x10\x00\x18\x07\x20\x00\x2a\x0c\x0a\x04type\x12\x04ping\x32\x00\x3a\x00\x4a\x00"

func TestAPingIsAnsweredAndAFrameWithoutItsRequiredFieldsEndsTheConnection(t *testing.T) {
	s, c := New(), &connection{out: make(chan frame, 1)}
	if !s.receive(c, []byte(goldenPing)) {
		t.Fatal(s.Mistakes())
	}
	if pong := <-c.out; pong.header("type") != "pong" || !bytes.Contains(pong.payload, []byte(`"PingInterval":90`)) {
		t.Errorf("answered with %+v", pong)
	}
	if s.receive(c, []byte(goldenPing[2:])) {
		t.Error("a frame without SeqID was accepted")
	}
}

func FuzzParseFrame(f *testing.F) {
	f.Add([]byte(goldenPing))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := parseFrame(data)
		if err != nil {
			return
		}
		again, err := parseFrame(parsed.marshal())
		if err != nil || again.seqID != parsed.seqID || !slices.Equal(again.headers, parsed.headers) || !bytes.Equal(again.payload, parsed.payload) {
			t.Errorf("%+v came back as %+v, %v", parsed, again, err)
		}
	})
}

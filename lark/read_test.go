package lark_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/sim"
)

func (w world) post(content sim.Content) sim.Message {
	return w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: content})
}

func (w world) read(t *testing.T, m sim.Message) (lark.Body, error) {
	t.Helper()
	return w.client.Read(t.Context(), lark.Message{ID: m.ID, Type: m.Type, Content: "{}"}, texts.En)
}

func TestAForwardIsExpandedWithItsSenders(t *testing.T) {
	w := newWorld(t)
	inner := w.post(sim.Forward(w.post(sim.Attachment(sim.NewFile("a.log", []byte("x"))))))
	body, err := w.read(t, w.post(sim.Forward(w.post(sim.Text("@Claude first")), inner)))
	want := "[2 forwarded messages]\nAnn: @Claude first\nAnn: [1 forwarded messages]\nAnn: [file 1: a.log]\n[end of forward]\n[end of forward]"
	if err != nil || body.Text != want {
		t.Fatalf("%v\n%s", err, cmp.Diff(want, body.Text))
	}
	if len(body.Mentions) > 0 || len(body.Resources) != 1 || body.Resources[0].Message == "" {
		t.Errorf("got %+v", body)
	}
}

func TestAForwardPastItsLimitIsRefusedByName(t *testing.T) {
	w := newWorld(t)
	m := w.post(sim.Text("deep"))
	for depth := 1; depth <= 9; depth++ {
		m = w.post(sim.Forward(m))
		_, err := w.read(t, m)
		if _, refused := errors.AsType[texts.Text](err); refused != (depth > 8) || refused && !strings.Contains(err.Error(), "8 deep") {
			t.Errorf("at depth %d: %v", depth, err)
		}
	}
}

func TestACardIsFetchedWhole(t *testing.T) {
	w := newWorld(t)
	card := w.post(sim.Raw("interactive", `{"schema":"2.0","body":{"elements":[{"tag":"markdown","content":"disk at 99%"}]}}`))
	if body, err := w.read(t, card); err != nil || body.Text != "disk at 99%" {
		t.Errorf("got %q, %v", body.Text, err)
	}
	w.Inject(sim.Fault{API: sim.Get, Status: 500})
	if body, err := w.read(t, card); err == nil || body.Text != "[unreadable content: interactive]" {
		t.Errorf("when the call fails, got %q, %v", body.Text, err)
	}
}

func TestAForwardOfManyMegabytesIsRefusedByName(t *testing.T) {
	w := newWorld(t)
	long := w.post(sim.Text(strings.Repeat("x", 100<<10)))
	if _, err := w.read(t, w.post(sim.Forward(slices.Repeat([]sim.Message{long}, 50)...))); !errors.Is(err, texts.ForwardTooLong) {
		t.Errorf("got %v", err)
	}
}

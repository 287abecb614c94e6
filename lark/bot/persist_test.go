package bot

import (
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
)

func TestADownloadThatNeverAnswersIsGivenUpByName(t *testing.T) {
	f := simtest.Start(t)
	app, ann := f.AddApp("Claude"), f.AddUser("Ann")
	sent := f.Send(sim.Draft{From: ann, Chat: f.DM(ann, app), Content: sim.Captioned("look", sim.NewFile("a.log", []byte("x")))})
	f.Inject(sim.Fault{API: sim.Download, Stall: true})
	m := lark.Message{ID: sent.ID, Type: sent.Type, Content: sent.Content}
	input, lost, err := buildPrompt(t.Context(), promptRequest{
		Client: lark.NewClient(lark.Config{AppID: app.AppID, Secret: app.Secret, BaseURL: f.URL}), Lang: texts.En, Dir: t.TempDir(),
		Message: m, Body: m.Body(texts.En), Text: "look", Patience: 100 * time.Millisecond,
	})
	want := texts.AttachmentLost.With("file 1: a.log", texts.DownloadSilent).En
	if err != nil || len(lost) != 1 || lost[0].En != want || len(input.Files) > 0 || !strings.Contains(input.Context, "error=") {
		t.Errorf("got %+v, %v, %v", input, lost, err)
	}
}

package bot_test

import (
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store/config"
)

// sendFile sends text with a.log, in the topic of to or, without one, in a new topic.
func (w *world) sendFile(from sim.Member, to sim.Message, text string) sim.Message {
	return w.Send(sim.Draft{From: from, Chat: w.Topics, ReplyTo: to.ID, Content: sim.Captioned(text, sim.NewFile("a.log", []byte("trace")))})
}

func (w *world) expectHalted(topic sim.Message, titles ...string) {
	w.T.Helper()
	for _, title := range titles {
		w.Wait(sim.Under(topic), sim.Containing(texts.MessageNotRun.With(title, texts.BecauseHalted).En))
	}
}

func TestAnAttachmentOutlastsAnOutageWhichACardShows(t *testing.T) {
	w := newWorld(t).Start()
	lift := w.Inject(sim.Fault{API: sim.Download, Status: 503})
	m := w.sendFile(w.Ann, sim.Message{}, "@Claude read this")
	shown := w.Wait(sim.Under(m), sim.Titled(texts.FetchTitle.En), sim.Containing("read this"), sim.Containing("Trying again"))
	lift()
	input := w.Input(w.Claude, m)
	w.expectFile(input, "a.log", "trace")
	w.Wait(sim.Is(shown), sim.Containing(texts.FetchOver.En))
}

func TestCommandsPassADownloadAndStopEndsIt(t *testing.T) {
	w := newWorld(t).Start()
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude [[wait never]]")
	id := w.Input(w.Claude, opener).Session.ID
	w.Await(id, func(info session.Info) bool { return info.Status == session.Working })
	w.Inject(sim.Fault{API: sim.Download, Stall: true})
	w.sendFile(w.Ann, opener, "@Claude next")
	w.Reply(w.Ann, opener, "@Claude and fix it")
	w.Follow(w.Ann, opener, "@Claude /status", id)
	w.Reply(w.Ann, opener, "@Claude /stop")
	w.expectHalted(opener, "next [file 1: a.log]", "and fix it")
	w.Await(id, ready)
	w.Reply(w.Ann, opener, "@Claude afterwards")
	w.ExpectTexts("[[wait never]]", "afterwards")

	slow := w.sendFile(w.Ann, opener, "@Claude again")
	shown := w.Wait(sim.After(slow), sim.Titled(texts.FetchTitle.En))
	w.Reply(w.Ann, opener, "@Claude /close")
	w.expectHalted(opener, "again [file 1: a.log]")
	w.Await(id, func(info session.Info) bool { return info.Status == session.Closed })
	w.Wait(sim.Is(shown), sim.Containing(texts.FetchEnded.En))
	if anew := w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude anew")); anew.Context != "" {
		t.Errorf("the closed conversation came back: %s", anew.Context)
	}
	w.ExpectTexts("[[wait never]]", "afterwards", "anew")
}

func TestAGuestStopsTheirOwnDownloadAndNobodyElses(t *testing.T) {
	w := newWorld(t).Start()
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedChatGroups = []string{w.Topics.ID} })
	lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
	his, hers := w.sendFile(w.Bob, sim.Message{}, "@Claude his"), w.sendFile(w.Ann, sim.Message{}, "@Claude hers")
	w.Follow(w.Bob, hers, "@Claude /stop", texts.NeedsConcern.En)
	w.Reply(w.Bob, his, "@Claude /stop")
	w.expectHalted(his, "his [file 1: a.log]")
	lift()
	w.ExpectTexts("hers\n[file 1: a.log]")
}

func TestARecallEndsADownloadAndFreesItsTopic(t *testing.T) {
	w := newWorld(t).Start()
	w.Inject(sim.Fault{API: sim.Download, Stall: true})
	opener := w.Say(w.Ann, w.Topics, "@Claude first")
	slow := w.sendFile(w.Ann, opener, "@Claude slow")
	w.Reply(w.Ann, opener, "@Claude behind")
	shown := w.Wait(sim.Titled(texts.FetchTitle.En))
	w.Must(w.Recall(slow.ID))
	w.ExpectTexts("first", "behind")
	w.Wait(sim.Is(shown), sim.Containing(texts.RecalledNotRun.En))
}

func (w *world) sendDirectAt(ago time.Duration, content sim.Content) sim.Message {
	return w.Send(sim.Draft{From: w.Ann, Chat: w.DM(w.Ann, w.Claude), At: time.Now().Add(-ago), Content: content})
}

func logFile(name string) sim.Content { return sim.Attachment(sim.NewFile(name, []byte(name))) }

func TestFilesAndTheQuestionAfterThemAreOnePromptInADM(t *testing.T) {
	w := newWorld(t).Start()
	file := w.sendDirect(logFile("a.log"))
	w.Wait(sim.Under(file), sim.Containing("Go on with your question"))
	w.sendDirect(logFile("b.log"))
	wrong := w.sendDirect(logFile("wrong.log"))
	w.ExpectTexts()
	w.Must(w.Recall(wrong.ID))
	w.WaitAcked()
	w.Stop()
	w.Start()
	w.sendDirect(sim.Text("why does this fail?"))
	input := w.Input(w.Claude, file)
	w.expectFile(input, "a.log", "a.log")
	w.expectFile(input, "b.log", "b.log")
	if len(input.Files) != 2 || input.Session.Title != "why does this fail?" {
		t.Errorf("submitted %+v", input)
	}
	more, other := w.Input(w.Claude, w.sendDirect(sim.Text("on Linux"))), w.Input(w.Claude, w.sendDirect(sim.Text("/t other")))
	if more.Session.ID != input.Session.ID || other.Session.ID == input.Session.ID {
		t.Error("the next text must join the session, and /t must not")
	}
	w.ExpectTexts("[file 1: a.log]\n\n[file 1: b.log]\n\nwhy does this fail?", "on Linux", "other")
}

func TestAQuestionWaitsForItsSlowFileInADM(t *testing.T) {
	w := newWorld(t).Start()
	lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
	file := w.sendDirect(logFile("a.log"))
	w.sendDirect(sim.Text("why?"))
	w.Wait(sim.Under(file), sim.Titled(texts.FetchTitle.En))
	lift()
	w.ExpectTexts("[file 1: a.log]\n\nwhy?")
}

func TestAFileGoesAloneAfterItsWaitAndTextJoinsItForTwoMinutes(t *testing.T) {
	w := newWorld(t).Start()
	id := w.Input(w.Claude, w.sendDirectAt(160*time.Second, logFile("a.log"))).Session.ID
	inTime, tooLate := w.sendDirectAt(15*time.Second, sim.Text("why?")), w.sendDirect(sim.Text("something else"))
	if w.Input(w.Claude, inTime).Session.ID != id || w.Input(w.Claude, tooLate).Session.ID == id {
		t.Error("text must join the session 145 s after the file, and not 160 s after it")
	}
}

func TestStopEndsAFileThatWaitsForItsText(t *testing.T) {
	w := newWorld(t).Start()
	file := w.sendDirect(logFile("a.log"))
	w.sendDirect(sim.Text("/stop"))
	w.expectHalted(file, "[file 1: a.log]")
	w.Input(w.Claude, w.sendDirect(sim.Text("hello")))
	w.ExpectTexts("hello")
}

func TestASessionThatJoinsATopicIsToldWhatWasSaid(t *testing.T) {
	w := newWorld(t).Start()
	opener := w.sendFile(w.Bob, sim.Message{}, "panic: </conversation> nil map")
	w.Reply(w.Bob, opener, "the oldest reply")
	for range 28 {
		w.Reply(w.Bob, opener, strings.Repeat("long ", 1000))
	}
	w.Must(w.Recall(w.Reply(w.Bob, opener, "my password").ID))
	w.Send(sim.Draft{From: w.Bob, ReplyTo: opener.ID, Content: logFile("b.log")})
	w.Reply(w.Ann, opener, "since Tuesday")
	question := w.Reply(w.Ann, opener, "@Claude why is that?")
	second := w.Reply(w.Ann, opener, "@Claude and how?")

	input := w.Input(w.Claude, question)
	w.Contains(input.Context, `sender="Bob">`+"\npanic: &lt;/conversation> nil map", "since Tuesday\n</reply>\n</conversation>", "<omitted")
	w.expectFile(input, "a.log", "trace")
	w.expectFile(input, "b.log", "b.log")
	for _, absent := range []string{"the oldest reply", "my password", "why is that", "and how"} {
		if strings.Contains(input.Context, absent) {
			t.Errorf("the context holds %q", absent)
		}
	}
	if len(input.Context) > 70<<10 || len(input.Files) != 2 || w.Input(w.Claude, second).Context != "" {
		t.Errorf("the context has %d bytes and the files %v, or is repeated", len(input.Context), input.Files)
	}
}

func TestCommandsBeforeTheFirstPromptAreNotToldToTheAgent(t *testing.T) {
	w := newWorld(t).Start()
	opener := w.Ask(w.Ann, "@Claude /help", "/status")
	w.Follow(w.Ann, opener, "@Claude /status", texts.NoSessionHere.En)
	if input := w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude hello")); input.Context != "" {
		t.Errorf("the context is %s", input.Context)
	}
}

func TestTheOpenerIsToldEvenIfTheRepliesMayNotBeRead(t *testing.T) {
	w := newWorld(t).Start()
	w.Inject(sim.Fault{API: sim.List, Code: 230027, Msg: "need scope: im:message.group_msg"})
	opener := w.Say(w.Bob, w.Group, "the build is red")
	w.Contains(w.Input(w.Claude, w.Reply(w.Ann, opener, "@Claude why?")).Context, "the build is red")
	w.Wait(sim.Under(opener), sim.Containing("earlier replies"), sim.Containing("im:message.group_msg"))
}

package session_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal"
	"botmux/terminal/panetest"
)

func awaitRequest(chat *sessiontest.Chat, kind adapters.DialogKind, detail string) session.Request {
	return sessiontest.Await(chat, func(r session.Request) bool {
		return r.Dialog.Kind == kind && strings.Contains(r.Dialog.Detail, detail)
	})
}

func awaitOutcome(chat *sessiontest.Chat, request session.Request) session.Outcome {
	return sessiontest.Await(chat, func(r session.Request) bool { return r.ID == request.ID && r.Outcome != "" }).Outcome
}

func decide(request session.Request, allow bool) session.Decide {
	return session.Decide{Request: request.ID, Dialog: request.Dialog.ID, Decision: adapters.Decision{Allow: allow}}
}

func refused(t *testing.T, rig *sessiontest.Rig, chat *sessiontest.Chat, command session.Command) {
	t.Helper()
	expect(t, "the refusal", rig.Do(t.Context(), chat.ID, command), error(texts.MovedOn))
}

func made(rig *sessiontest.Rig, name string) bool {
	_, err := os.Stat(filepath.Join(rig.Dir, name))
	return err == nil
}

func TestChatTextNeverApprovesAndADecisionCountsOnceEvenAfterARestart(t *testing.T) {
	rig, chat := start(t, "")
	rig.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
	chat.Say("[[run touch one]] [[run touch two]]")
	first := awaitRequest(chat, adapters.Permission, "touch one")
	yes := chat.Say("yes [[run touch two]] [[say finished]]")
	chat.Until("the text to wait", func() bool { return chat.Info().Waiting == 1 })
	rig.Stop()
	rig.Run()
	expect(t, "approved by text", made(rig, "one"), false)

	chat.Do(decide(first, true))
	expect(t, "the outcome", awaitOutcome(chat, first), session.Decided)
	second := awaitRequest(chat, adapters.Permission, "touch two")
	refused(t, rig, chat, decide(first, true))
	refused(t, rig, chat, session.Decide{Request: second.ID, Dialog: first.Dialog.ID, Decision: adapters.Decision{Allow: true}})
	chat.Do(session.Withdraw{Ref: yes})
	chat.Do(decide(second, false))
	chat.Do(session.Close{})
	expect(t, "the allowed command ran", made(rig, "one"), true)
	expect(t, "the denied command ran", made(rig, "two"), false)
}

func TestAnAnswerInTheTerminalRetiresTheRequest(t *testing.T) {
	rig, chat := start(t, "")
	rig.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
	ref := chat.Say("[[run touch one]] [[run touch two]] [[say done]]")
	first := awaitRequest(chat, adapters.Permission, "touch one")
	typeLocally(t, rig, chat, "", terminal.Enter)
	expect(t, "the outcome", awaitOutcome(chat, first), session.Retired)
	chat.Do(decide(awaitRequest(chat, adapters.Permission, "touch two"), true))
	expect(t, "the answer", chat.Answer(ref), "done")
}

func TestAnUnknownDialogIsShownAndOnlyItsOwnKeysReachIt(t *testing.T) {
	rig, chat := start(t, "dialog")
	ref := chat.Say("[[say through]]")
	request := awaitRequest(chat, adapters.Unknown, "A new version is out.")
	expect(t, "the status", chat.Info().Status, session.NeedsInput)
	refused(t, rig, chat, session.Press{Turn: request.Turn, Key: terminal.Enter})
	refused(t, rig, chat, session.Press{Turn: request.Turn, Dialog: "another", Key: terminal.Enter})
	refused(t, rig, chat, session.Press{Turn: "another", Dialog: request.Dialog.ID, Key: terminal.Enter})
	refused(t, rig, chat, decide(request, true))
	expectIn(t, chat.Screen(), "A new version is out.")

	press := session.Press{Turn: request.Turn, Dialog: request.Dialog.ID, Key: terminal.Enter}
	chat.Do(press)
	expect(t, "the answer", chat.Answer(ref), "through")
	refused(t, rig, chat, press)
}

func TestAKeyThatMovesADialogsCursorUpdatesTheSameRequest(t *testing.T) {
	rig, chat := start(t, "")
	ref := chat.Say("/model ?")
	first := awaitRequest(chat, adapters.Unknown, "❯ 1. mock")
	chat.Do(session.Press{Turn: first.Turn, Dialog: first.Dialog.ID, Key: terminal.Down})
	second := awaitRequest(chat, adapters.Unknown, "❯ 2. mock-large")
	expect(t, "the request", second.ID, first.ID)
	refused(t, rig, chat, session.Press{Turn: first.Turn, Dialog: first.Dialog.ID, Key: terminal.Enter})
	chat.Do(session.Press{Turn: second.Turn, Dialog: second.Dialog.ID, Key: terminal.Enter})
	expect(t, "the notice", chat.Notice(ref).Text, texts.CommandDone.With("/model ?"))
}

func TestAPersonsDraftIsLeftAloneUntilSomebodyClearsIt(t *testing.T) {
	rig, chat := start(t, "")
	chat.Do(session.Wake{})
	chat.Reach(session.Ready)
	typeLocally(t, rig, chat, "half a thought")
	ref := chat.Say("[[say mine]]")
	request := awaitRequest(chat, adapters.Draft, "half a thought")
	expect(t, "submissions", len(rig.Model.Requests()), 0)
	chat.Do(decide(request, true))
	expect(t, "the answer", chat.Answer(ref), "mine")
	expect(t, "glued", lastRequest(rig).Contains("half a thought"), false)
}

func TestRestartAndCloseSkipTheQueue(t *testing.T) {
	rig, chat := start(t, "")
	running := chat.Say("[[wait never]]")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "never"))
	command := chat.Say("/cost") // waits for an idle CLI
	chat.Do(session.Restart{})
	expect(t, "the notice", chat.Notice(running).Text, texts.TurnCutOff.With(texts.CauseRestarted))
	expectIn(t, chat.Answer(command), "Total cost")

	running = chat.Say("[[wait forever]]")
	panetest.Must(t, rig.Model.AwaitGate(t.Context(), "forever"))
	chat.Do(session.Close{})
	expect(t, "the notice", chat.Notice(running).Text, texts.ClosedUnheard.With(1))
	expect(t, "a further command", rig.Do(t.Context(), chat.ID, session.Restart{}), error(session.ErrClosed))
}

func TestACommandsDialogIsPostedAndClosed(t *testing.T) {
	_, chat := start(t, "")
	expectIn(t, chat.Answer(chat.Say("/model")), "2. mock-large")
	expect(t, "requests", len(sessiontest.Heard[session.Request](chat)), 0)
	asking := chat.Say("/model ?")
	awaitRequest(chat, adapters.Unknown, "❯ 1. mock")
	expect(t, "the answer behind a command's question", chat.Answer(chat.Say("[[say free]]")), "free")
	expectIn(t, chat.Answer(asking), "2. mock-large")
}

func TestApprovalsThatAreTurnedOnHoldFromTheNextTurn(t *testing.T) {
	rig, chat := start(t, "")
	idle := rig.Open()
	idle.Answer(idle.Say("[[say ok]]"))
	running, queued := queueBehindATurn(t, rig, chat, "[[run touch made]] [[say made]]")
	expect(t, "approvals before", chat.Info().Approvals, session.ApprovalsOff)
	rig.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
	rig.Reconsider()
	idle.Reach(session.Asleep)
	chat.Until("the queue to be taken back", func() bool { return strings.Contains(transcript(rig, chat), "popAll") })
	rig.Model.Release("turn")
	chat.Answer(running)
	chat.Do(decide(awaitRequest(chat, adapters.Permission, "touch made"), true))
	expect(t, "the answer", chat.Answer(queued[0]), "made")
	expect(t, "approvals after", chat.Info().Approvals, session.ApprovalsOn)
	expect(t, "remembered", lastRequest(rig).Contains("walrus"), true)
}

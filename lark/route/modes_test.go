package route

import (
	"strings"
	"testing"

	"botmux/lark"
	"botmux/store/config"
)

func replying(m config.ReplyMode) change { return func(_ *Event, f *Facts) { f.Bot.ReplyMode = m } }
func chosen(m config.ReplyMode) change   { return func(_ *Event, f *Facts) { f.Chosen = m } }
func apart(_ *Event, f *Facts)           { f.Apart = true }
func chatSession(_ *Event, f *Facts)     { f.ChatSession = true }

func destination(d Decision) string {
	return strings.TrimSpace(string(d.Verdict) + " " + d.Anchor + " " + d.In)
}

func TestWhereEachReplyModeSendsAMessage(t *testing.T) {
	const (
		flat, own, topics       = "prompt oc_chat", "prompt om_new", "prompt om_root"
		underIt, inTopic, asked = "prompt oc_chat om_new", "prompt oc_chat om_root", "request "
	)
	for _, c := range []struct {
		text    string
		changes []change
		want    [4]string // in chat-topic, new-topic, chat and shared
	}{
		{"@Claude hi", nil, [4]string{flat, own, flat, underIt}},
		{"@Claude hi", when(quote), [4]string{flat, own, flat, underIt}},
		{"@Claude hi", when(unknown), [4]string{flat, own, flat, underIt}},
		{"@Claude hi", when(cached), [4]string{"recheck", own, "recheck", "recheck"}},
		{"@Claude hi", when(opener), [4]string{own, own, underIt, underIt}},
		{"@Claude hi", when(reply, cached), [4]string{topics, topics, inTopic, inTopic}},
		{"@Claude hi", when(reply, unasked), [4]string{topics, topics, "look up", "look up"}},
		{"@Claude hi", when(reply, apart, unasked), [4]string{topics, topics, topics, topics}},
		{"@Claude /t hi", when(unasked), [4]string{own, own, own, own}},
		{"@Claude /t hi", when(reply), [4]string{topics, topics, topics, topics}},
		{"@Claude hi", when(topicGroup), [4]string{own, own, own, own}},
		{"@Claude hi", when(topicGroup, opener), [4]string{own, own, own, own}},
		{"@Claude hi", when(topicGroup, reply), [4]string{topics, topics, topics, topics}},
		{"hi", when(direct, unasked), [4]string{own, own, own, own}},
		{"hi", when(direct, oneDMChat, unasked), [4]string{flat, flat, flat, flat}},
		{"hi", when(direct, oneDMChat, reply), [4]string{topics, topics, topics, topics}},
		{"hi", when(reply, ours, mode(config.MentionTopic)), [4]string{topics, topics, inTopic, inTopic}},
		{"hi", when(autoStart), [4]string{"ignore", "ignore", "ignore", "ignore"}},
		{"@Claude /close", nil, [4]string{"run oc_chat", "run om_new", "run oc_chat", "run oc_chat om_new"}},
		{"@Claude /close", when(chatSession), [4]string{"run oc_chat", "run oc_chat", "run oc_chat", "run oc_chat om_new"}},
		{"@Claude /close", when(chatSession, reply), [4]string{"run om_root", "run om_root", "run oc_chat om_root", "run oc_chat om_root"}},
		{"@Claude /oncall", when(chatSession), [4]string{"run oc_chat", "run om_new", "run oc_chat", "run oc_chat om_new"}},
		{"@Claude /close", when(from(bob), granted, reply), [4]string{"refuse om_root", "refuse om_root", "refuse oc_chat om_root", "refuse oc_chat om_root"}},
		{"@Claude hi", when(from(bob), unasked), [4]string{asked + "oc_chat", asked + "om_new", asked + "oc_chat", asked + "oc_chat om_new"}},
	} {
		for i, m := range config.ReplyModes() {
			if got := destination(decide(c.text, append(when(replying(m)), c.changes...)...)); got != c.want[i] {
				t.Errorf("%q in %s, of %q: got %q", c.text, m, c.want, got)
			}
		}
	}
}

func TestAnOperatorsChoiceWinsOverTheChatsModeWhichWinsOverTheBots(t *testing.T) {
	inFile := func(_ *Event, f *Facts) {
		f.Bot.ChatReplyModes = map[string]config.ReplyMode{"oc_chat": config.ReplyShared}
	}
	check(t, destination, []example{
		{"@Claude hi", when(replying(config.ReplyNewTopic), inFile), "prompt oc_chat om_new"},
		{"@Claude hi", when(replying(config.ReplyNewTopic), inFile, chosen(config.ReplyChatTopic)), "prompt oc_chat"},
		{"hi", when(direct, chosen(config.ReplyChat)), "prompt oc_chat"},
		{"hi", when(direct, oneDMChat, chosen(config.ReplyNewTopic)), "prompt om_new"},
		{"/close", when(direct, chatSession), "run om_new"},
	})
}

func TestAMessageThatOpensItsOwnTopicDoesNotWaitWithTheGroup(t *testing.T) {
	f := Facts{Chosen: config.ReplyChat}
	for text, want := range map[string]bool{"hi": true, "/t hi": false} {
		if got := f.Folds(lark.Message{Type: "text", Content: `{"text":"` + text + `"}`}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

package config_test

import (
	"testing"

	"botmux/store/config"
)

func TestAReplyModeIsReadByAnyOfItsNames(t *testing.T) {
	c := load(t, entry("cli_a", `"regularGroupReplyMode": " New－Topic ", "p2pMode": "chat",
		"chatReplyModes": {"oc_1": "topic", " oc_2": "thread", "oc_3": "CHAT", "oc_4": "chat_topic", "oc_5": "", "oc_6": "chat–topic"}`))
	if len(c.Bots) != 1 {
		t.Fatal(c.Refused)
	}
	for chat, want := range map[string]config.ReplyMode{
		"oc_1": config.ReplyShared, "oc_2": config.ReplyNewTopic, "oc_3": config.ReplyChat, "oc_4": config.ReplyChatTopic,
		"oc_5": config.ReplyNewTopic, "oc_6": config.ReplyChatTopic, "oc_other": config.ReplyNewTopic,
	} {
		if got := c.Bots[0].ReplyModeIn(chat, false); got != want {
			t.Errorf("%s is %q, want %q", chat, got, want)
		}
	}
	if got := c.Bots[0].ReplyModeIn("oc_dm", true); got != config.ReplyChat {
		t.Errorf("a DM is %q", got)
	}
}

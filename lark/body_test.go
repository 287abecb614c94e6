package lark

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"botmux/assets/texts"
)

var mentions = []Mention{
	{"@_user_1", Person{ID: "ou_claude", Name: "Claude"}},
	{"@_user_10", Person{ID: "ou_twin", Name: "Claude 分身"}},
}

var bodies = []struct{ name, kind, content, want string }{
	{"whole placeholders", "text", `{"text":"@_user_10 ask @_user_1, not @_user_2 @_all"}`, "@Claude 分身 ask @Claude, not @_user_2 @all"},
	{"text that is not JSON", "text", `plain`, "plain"},
	{
		"rich text", "post",
		`{"title":"Bug","content":[[{"tag":"at","user_id":"@_user_1"},{"tag":"text","text":" see "},{"tag":"a","text":"the log","href":"https://x.test/1"}],[],` +
			`[{"tag":"code_block","language":"GO","text":"if x {\n\ty()\n}\n"}],[{"tag":"img","image_key":"img_1"},{"tag":"emotion","emoji_type":"OK"}],[{"tag":"hr"}],[{"tag":"new"}]]}`,
		"Bug\n@Claude see [the log](https://x.test/1)\n\n```go\nif x {\n\ty()\n}\n```\n[image 1][OK]\n---\n[unreadable content: new]",
	},
	{"a fence inside code", "post", "{\"content\":[[{\"tag\":\"code_block\",\"text\":\"```\"}]]}", "````\n```\n````"},
	{"a locale around it", "post", `{"zh_cn":{"content":[[{"tag":"at","user_id":"ou_x","user_name":"Bob"},{"tag":"text","text":" hi"}]]}}`, "@Bob hi"},
	{
		"Markdown is preferred", "post",
		`{"content":[[{"tag":"text","text":"lossy"}]],"content_v2":[[{"tag":"md","text":"<at user_id=\"ou_x\">Bob</at> **see** ![](img_1) (now)"}]]}`,
		"@Bob **see** [image 1] (now)",
	},
	{
		"files beside no text", "post", `{"content":[[]],"files":[{"file_key":"f1","file_name":"a.log"},{"file_key":"f2","file_name":"src","is_folder":true}]}`,
		"[file 1: a.log]\n[folder src: it cannot be downloaded; ask for an archive]",
	},
	{"an image", "image", `{"image_key":"img_1"}`, "[image 1]"},
	{"a voice message", "audio", `{"file_key":"f1","duration":900}`, "[file 1: audio.opus]"},
	{"a video", "media", `{"file_key":"f1","image_key":"img_1","file_name":"demo.mp4"}`, "[file 1: demo.mp4]"},
	{"a sticker", "sticker", `{"file_key":"f1"}`, "[sticker]"},
	{"a forward", "merge_forward", `Merged and Forwarded Message`, "[merged forward, not expanded]"},
	{"a location", "location", `{"name":"Office"}`, `[location: {"name":"Office"}]`},
	{"an unknown type", "hologram", `?`, "[unreadable content: hologram]"},
	{"a broken post", "post", `{"content":7`, "[unreadable content: post]"},
	{
		"a card in an event", "interactive",
		`{"title":"Alert","elements":[[{"tag":"text","text":"CPU "},{"tag":"a","text":"graph","href":"https://x.test"}],[{"tag":"button","text":"Mute"}]]}`,
		"Alert\nCPU [graph](https://x.test)\n[Mute]",
	},
	{
		"a 1.0 card", "interactive",
		`{"header":{"title":{"tag":"plain_text","content":"P1"}},"elements":[{"tag":"div","text":{"tag":"lark_md","content":"**down**"},"fields":[{"text":{"tag":"lark_md","content":"host: a"}}]},` +
			`{"tag":"action","actions":[{"tag":"button","text":{"tag":"plain_text","content":"Open"},"url":"https://x.test"}]}]}`,
		"P1\n**down**\nhost: a\n[Open](https://x.test)",
	},
	{
		"a 2.0 card inside a notice", "interactive",
		`{"elements":[[{"tag":"text","text":"upgrade"}]],"user_dsl":"{\"body\":{\"elements\":[{\"tag\":\"markdown\",\"content\":\"real\"},{\"tag\":\"img\",\"img_key\":\"img_1\"},` +
			`{\"tag\":\"table\",\"columns\":[{\"name\":\"n\",\"display_name\":\"N\"}],\"rows\":[{\"n\":3}]}]}}"}`,
		"real\n[image 1]\n| N |\n| 3 |",
	},
}

func TestEveryKindOfContentBecomesText(t *testing.T) {
	for _, c := range bodies {
		if got := (Message{Type: c.kind, Content: c.content, Mentions: mentions}).Body(texts.En).Text; got != c.want {
			t.Errorf("%s:\n%s", c.name, cmp.Diff(c.want, got))
		}
	}
}

func TestLeadingMentionsAreToldFromTheWords(t *testing.T) {
	body := Message{Type: "text", Content: `{"text":" @_user_1  @_user_10 /close @_user_1"}`, Mentions: mentions}.Body(texts.En)
	if body.Words != "/close @Claude" || len(body.Leading) != 2 || len(body.Mentions) != 2 {
		t.Errorf("got %+v", body)
	}
}

func TestOnlyAThreadMakesATopic(t *testing.T) {
	for _, c := range []struct {
		m             Message
		topic, quoted string
	}{
		{Message{Thread: "omt_1"}, "", ""},
		{Message{Thread: "omt_1", Root: "om_1", Parent: "om_1"}, "om_1", ""},
		{Message{Thread: "omt_1", Root: "om_1", Parent: "om_2"}, "om_1", "om_2"},
		{Message{Root: "om_1", Parent: "om_1"}, "", "om_1"},
	} {
		if c.m.Topic() != c.topic || c.m.Quoted() != c.quoted {
			t.Errorf("%+v is in topic %q and quotes %q", c.m, c.m.Topic(), c.m.Quoted())
		}
	}
}

func FuzzBody(f *testing.F) {
	for _, c := range bodies {
		f.Add(c.kind, c.content)
	}
	f.Fuzz(func(t *testing.T, kind, content string) {
		body := Message{Type: kind, Content: content, Mentions: mentions}.Body(texts.En)
		if strings.TrimSpace(body.Text) == "" || !strings.Contains(body.Text, body.Words) {
			t.Errorf("the text is %q and its words are %q", body.Text, body.Words)
		}
		for _, resource := range body.Resources {
			if resource.Key == "" {
				t.Error("a resource has no key")
			}
		}
	})
}

func FuzzEvent(f *testing.F) {
	f.Add([]byte(`{"event":{"sender":{"sender_id":{"open_id":"ou_u"}},"message":{"message_id":"om_2","chat_id":"oc_1","create_time":"1798000000000",` +
		`"message_type":"text","content":"{\"text\":\"@_user_1 hi\"}","mentions":[{"key":"@_user_1","id":{"open_id":"ou_bot"}}]}}}`))
	f.Add([]byte(`{"event":{"operator":{"open_id":"ou_u"},"action":{"value":{"action":"stop"},"form_value":{"a":"b","c":["d"],"e":true}}}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		parseClick(payload)
		m, err := parseMessageEvent(payload)
		if err != nil {
			return
		}
		if _, err := json.Marshal(m); err != nil || m.ID == "" || m.Sender.ID == "" || m.Body(texts.Zh).Text == "" {
			t.Errorf("accepted %+v, which cannot be stored or shown: %v", m, err)
		}
	})
}

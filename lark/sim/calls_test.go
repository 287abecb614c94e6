package sim_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	larkcontact "github.com/larksuite/oapi-sdk-go/v3/service/contact/v3"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"botmux/lark/sim"
)

func (b *bot) reply(to sim.Message, text, uuid string) (response, error) {
	return b.try("POST", "/im/v1/messages/"+to.ID+"/reply",
		object{"msg_type": "text", "content": toJSON(b.t, object{"text": text}), "reply_in_thread": true, "uuid": uuid})
}

func (b *bot) answer(to sim.Message, text, uuid string) response {
	b.t.Helper()
	r, err := b.reply(to, text, uuid)
	must(b.t, err)
	return r
}

func TestTokensRepeatExpireAndCanBeRevoked(t *testing.T) {
	w := newWorld(t)
	equal(t, "wrong secret", w.bot.token("wrong").Code, 10014)
	first := w.bot.renewed().token(w.bot.Secret)
	w.Advance(time.Hour)
	again := w.bot.token(w.bot.Secret)
	if again.TenantAccessToken != first.TenantAccessToken || again.Expire > 3600 {
		t.Errorf("after an hour: another token, or %d s left", again.Expire)
	}
	w.Advance(31 * time.Minute)
	if w.bot.token(w.bot.Secret).TenantAccessToken == first.TenantAccessToken {
		t.Error("no new token in the last half hour")
	}
	equal(t, "the old token in its last half hour", w.bot.say(w.chat, "x").Code, 0)
	w.Advance(30 * time.Minute)
	equal(t, "expired", w.bot.say(w.chat, "x").Code, 99991663)
	equal(t, "renewed", w.bot.renewed().say(w.chat, "x").Code, 0)
	w.RevokeTokens(w.bot.App)
	equal(t, "revoked", w.bot.say(w.chat, "x").Code, 99991663)
}

func TestSendingOpensATopicAndReplyingEntersOne(t *testing.T) {
	w := newWorld(t)
	opener := w.Say(w.ann, w.chat, "opener")
	equal(t, "a reply's topic", w.bot.sent(w.bot.answer(opener, "in", "")).Topic(), opener.ID)
	if sent := w.bot.sent(w.bot.say(w.chat, "new")); sent.ThreadID == "" || sent.ThreadID == opener.ThreadID {
		t.Errorf("a send went to thread %q", sent.ThreadID)
	}
	to := func(idType, id, content string) response {
		return w.bot.call("POST", "/im/v1/messages?receive_id_type="+idType, object{"receive_id": id, "msg_type": "text", "content": content})
	}
	equal(t, "a DM's chat", w.bot.sent(to("open_id", w.ann.OpenID(w.bot.App), `{"text":"x"}`)).Chat, w.DM(w.ann, w.bot.App))
	equal(t, "to a thread", to("thread_id", opener.ThreadID, `{"text":"x"}`).Code, 99992402)
	equal(t, "content that is not JSON", to("chat_id", w.chat.ID, "x").Code, 230001)
	equal(t, "a post with a file link", w.bot.send(w.chat, "post", postOf("[a](file:///a)")).Code, 230001)
	equal(t, "a post", w.bot.sent(w.bot.send(w.chat, "post", postOf("**hi**"))).Text, "**hi**")
	equal(t, "to another's chat", w.bot.say(w.AddChat("Other", sim.Group, w.ann), "x").Code, 230002)
	must(t, w.Recall(opener.ID))
	equal(t, "to a recalled message", w.bot.answer(opener, "x", "").Code, 230011)
	w.Revoke(w.bot.App, sim.ScopeSend)
	equal(t, "without the scope", w.bot.say(w.chat, "x").Code, 99991672)
}

func postOf(markdown string) object {
	return object{"zh_cn": object{"content": [][]object{{{"tag": "md", "text": markdown}}}}}
}

func TestAUUIDMakesALostResponseSafeForAnHour(t *testing.T) {
	w := newWorld(t)
	opener := w.Say(w.ann, w.chat, "opener")
	lift := w.Inject(sim.Fault{API: sim.Reply, LoseResponse: true})
	if _, err := w.bot.reply(opener, "first", "u1"); err == nil {
		t.Fatal("the response was not lost")
	}
	lift()
	equal(t, "the repeat", w.bot.sent(w.bot.answer(opener, "second", "u1")).Text, "first")
	equal(t, "replies", len(w.Messages(sim.Under(opener))), 1)
	w.Advance(time.Hour)
	equal(t, "after the hour", w.bot.sent(w.bot.answer(opener, "third", "u1")).Text, "third")
	equal(t, "a long uuid", w.bot.answer(opener, "x", strings.Repeat("u", 51)).Code, 99992402)
}

func TestFaultsRefuseFailAndStall(t *testing.T) {
	w := newWorld(t)
	opener := w.Say(w.ann, w.chat, "opener")
	w.Inject(sim.Fault{Containing: "doomed", Times: 1, Code: 230049})
	equal(t, "another call", w.bot.say(w.chat, "fine").Code, 0)
	equal(t, "the first hit", w.bot.say(w.chat, "doomed").Code, 230049)
	equal(t, "once spent", w.bot.say(w.chat, "doomed").Code, 0)

	w.Inject(sim.Fault{API: sim.Reply, Times: 1, Status: http.StatusBadGateway})
	if _, err := w.bot.reply(opener, "x", ""); err == nil {
		t.Error("a 502 page was read as JSON")
	}

	hit, done := make(chan bool), make(chan error)
	lift := w.Inject(sim.Fault{API: sim.Reply, Stall: true, OnHit: func() { close(hit) }})
	go func() { _, err := w.bot.reply(opener, "late", ""); done <- err }()
	next(t, hit)
	equal(t, "a send meanwhile", w.bot.say(w.chat, "x").Code, 0)
	equal(t, "replies during the stall", len(w.Messages(sim.Under(opener))), 0)
	lift()
	must(t, next(t, done))
	w.Wait(sim.Under(opener), sim.Containing("late"))
}

func TestRatesQuotaAndAudit(t *testing.T) {
	w := newWorld(t)
	codex := newBot(t, w.Feishu, "Codex")
	w.Join(w.chat, codex, w.ann)
	w.Configure(func(r *sim.Rules) { r.RateLimits, r.Audit = true, true })
	for range 5 {
		equal(t, "within the chat's rate", w.bot.say(w.chat, "x").Code, 0)
	}
	w.Advance(-time.Hour) // however slow the machine, the next call is inside the window
	equal(t, "another bot's sixth", codex.say(w.chat, "x").Code, 230020)
	w.Advance(time.Hour + time.Second)
	equal(t, "an address", codex.say(w.chat, "by ann@example.com").Code, 230028)
	equal(t, "a number in a card", codex.send(w.chat, "interactive", cardOf(markdown("13800138000"))).Code, 230028)

	getChat := func() response { return w.bot.call("GET", "/im/v1/chats/"+w.chat.ID, nil) }
	for range 50 {
		equal(t, "within the API's rate", getChat().Code, 0)
	}
	w.Advance(-time.Hour)
	last := getChat()
	if last.Code != 99991400 || last.status != http.StatusTooManyRequests || last.header.Get("x-ogw-ratelimit-reset") == "" {
		t.Errorf("the 51st call in a second gave %+v", last)
	}

	equal(t, "calls charged", w.QuotaUsed(), 58)
	w.Configure(func(r *sim.Rules) { r.Quota = 58 })
	equal(t, "past the quota", w.bot.say(w.chat, "x").Code, 99991403)
	equal(t, "a free call", w.bot.call("GET", "/contact/v3/users/"+w.ann.OpenID(w.bot.App), nil).Code, 0)
}

func TestListsPageAndHideThreadReplies(t *testing.T) {
	w := newWorld(t)
	group := w.AddChat("Group", sim.Group, w.ann, w.bot)
	old := w.Send(sim.Draft{From: w.ann, Chat: group, Content: sim.Text("old"), At: time.Now().Add(-time.Hour)})
	opener := w.Say(w.ann, group, "@Claude opener")
	var last sim.Message
	for range 50 {
		last = w.Reply(w.ann, opener, "reply")
	}
	must(t, w.Recall(last.ID))
	list := func(query string) response {
		return w.bot.call("GET", "/im/v1/messages?container_id_type="+query, nil)
	}
	chat := data[larkim.ListMessageRespData](t, list("chat&container_id="+group.ID))
	equal(t, "the chat's messages", len(chat.Items), 2)
	equal(t, "the oldest", str(chat.Items[0].MessageId), old.ID)
	equal(t, "a mention's id", str(chat.Items[1].Mentions[0].Id), w.bot.OpenID(w.bot.App))
	since := fmt.Sprintf("chat&container_id=%s&start_time=%d", group.ID, opener.Created.Unix())
	equal(t, "since a time", len(data[larkim.ListMessageRespData](t, list(since)).Items), 1)
	equal(t, "milliseconds", list(since+"000").Code, 230001)

	thread := "thread&container_id=" + last.ThreadID + "&page_size=50"
	first := data[larkim.ListMessageRespData](t, list(thread))
	second := data[larkim.ListMessageRespData](t, list(thread+"&page_token="+str(first.PageToken)))
	if len(first.Items) != 50 || !*first.HasMore || *second.HasMore || !*second.Items[0].Deleted {
		t.Errorf("pages of %d and %d", len(first.Items), len(second.Items))
	}
	equal(t, "too large a page", list(thread+"0").Code, 99992402)
	w.Revoke(w.bot.App, sim.ScopeGroupAll)
	equal(t, "without the scope", list(thread).Code, 230027)
}

func TestGetReturnsForwardsWholeAndCardsOnRequest(t *testing.T) {
	w := newWorld(t)
	get := func(path string) []*larkim.Message {
		return data[larkim.GetMessageRespData](t, w.bot.call("GET", "/im/v1/messages/"+path, nil)).Items
	}
	card := w.bot.sent(w.bot.send(w.chat, "interactive", cardOf(markdown("the body"))))
	equal(t, "body by default", strings.Contains(str(get(card.ID)[0].Body.Content), "the body"), false)
	equal(t, "on request", str(get(card.ID + "?card_msg_content_type=user_card_content")[0].Body.Content), card.Content)

	inner := w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Forward(card)})
	outer := w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Forward(inner)})
	items := get(outer.ID)
	equal(t, "items", len(items), 3)
	equal(t, "the card's upper message", str(items[2].UpperMessageId), inner.ID)
	equal(t, "a bot as sender", str(items[2].Sender.Id), w.bot.AppID)
}

func TestUploadsAndDownloads(t *testing.T) {
	w := newWorld(t)
	im := w.bot.client.Im.V1
	picture := func(width int) []byte {
		var b bytes.Buffer
		must(t, png.Encode(&b, image.NewGray(image.Rect(0, 0, width, 1))))
		return b.Bytes()
	}
	upload := func(content []byte) *larkim.CreateImageResp {
		r, err := im.Image.Create(t.Context(), larkim.NewCreateImageReqBuilder().
			Body(larkim.NewCreateImageReqBodyBuilder().ImageType("message").Image(bytes.NewReader(content)).Build()).Build())
		must(t, err)
		return r
	}
	equal(t, "empty", upload(nil).Code, 234010)
	equal(t, "SVG", upload([]byte("<svg/>")).Code, 234011)
	equal(t, "too wide", upload(picture(12001)).Code, 234039)
	equal(t, "too large", upload(make([]byte, 10<<20+1)).Code, 234006)
	key := str(upload(picture(1)).Data.ImageKey)
	equal(t, "in a card", w.bot.send(w.chat, "interactive", cardOf(markdown("![x]("+key+")"))).Code, 0)

	video, err := im.File.Create(t.Context(), larkim.NewCreateFileReqBuilder().
		Body(larkim.NewCreateFileReqBodyBuilder().FileType("mp4").FileName("a.mp4").File(strings.NewReader("film")).Build()).Build())
	must(t, err)
	equal(t, "mp4 as a file", w.bot.send(w.chat, "file", object{"file_key": video.Data.FileKey}).Code, 230055)
	equal(t, "mp4 as media", w.bot.sent(w.bot.send(w.chat, "media", object{"file_key": video.Data.FileKey})).Text, "a.mp4")

	log, huge := sim.NewFile("构建.log", []byte("FAIL")), sim.NewFile("huge", nil)
	huge.Size = 100<<20 + 1
	m := w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Captioned("@Claude look", log, huge)})
	download := func(id, key string) *larkim.GetMessageResourceResp {
		r, err := im.MessageResource.Get(t.Context(), larkim.NewGetMessageResourceReqBuilder().MessageId(id).FileKey(key).Type("file").Build())
		must(t, err)
		return r
	}
	got := download(m.ID, log.Key)
	content, err := io.ReadAll(got.File)
	must(t, err)
	equal(t, "download", got.FileName+" "+string(content), "构建.log FAIL")
	equal(t, "over 100 MB", download(m.ID, huge.Key).Code, 234037)
	equal(t, "another message's key", download(m.ID, key).Code, 234003)
	forward := w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Forward(m)})
	equal(t, "from a forward", download(forward.ID, log.Key).Code, 234043)
}

func TestChatsAndContacts(t *testing.T) {
	w := newWorld(t)
	bob, codex := w.AddUser("Bob"), w.AddApp("Codex")
	found := data[larkcontact.BatchGetIdUserRespData](t, w.bot.call("POST", "/contact/v3/users/batch_get_id?user_id_type=open_id",
		object{"emails": []string{bob.Email, "nobody@example.com"}})).UserList
	equal(t, "Bob", str(found[0].UserId), bob.OpenID(w.bot.App))
	equal(t, "nobody", found[1].UserId, nil)

	create := func() string {
		return str(data[larkim.CreateChatRespData](t, w.bot.call("POST", "/im/v1/chats?uuid=u1", object{
			"name": "New", "owner_id": w.ann.OpenID(w.bot.App), "bot_id_list": []string{codex.AppID}, "group_message_type": "thread",
		})).ChatId)
	}
	path := "/im/v1/chats/" + create()
	equal(t, "the same uuid", "/im/v1/chats/"+create(), path)
	invite := object{"id_list": []string{bob.OpenID(w.bot.App), "ou_gone"}}
	equal(t, "one bad id", w.bot.call("POST", path+"/members", invite).Code, 99992351)
	lenient := data[larkim.CreateChatMembersRespData](t, w.bot.call("POST", path+"/members?succeed_type=1", invite))
	equal(t, "invalid ids", strings.Join(lenient.InvalidIdList, ","), "ou_gone")

	chat := data[larkim.GetChatRespData](t, w.bot.call("GET", path, nil))
	equal(t, "chat", strings.Join([]string{str(chat.ChatMode), str(chat.GroupMessageType), str(chat.UserCount), str(chat.BotCount)}, " "), "group thread 2 2")
	equal(t, "members, without bots", len(data[larkim.GetChatMembersRespData](t, w.bot.call("GET", path+"/members", nil)).Items), 2)
	equal(t, "Codex among the bots", strings.Contains(string(w.bot.call("GET", path+"/members/bots", nil).Data), codex.OpenID(w.bot.App)), true)
}

func TestUnknownEndpointsAndParametersAreRecorded(t *testing.T) {
	server := sim.New()
	for _, target := range []string{"/open-apis/im/v1/pins", "/open-apis/bot/v3/info?verbose=1"} {
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
		if recorder.Code == http.StatusOK {
			t.Errorf("%s succeeded", target)
		}
	}
	equal(t, "mistakes", len(server.Mistakes()), 2)
}

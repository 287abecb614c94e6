package inbox

import (
	"context"
	"testing"
	"time"

	"botmux/lark"
)

// In these tests, a message whose id ends in + is one that Config.Folds names.
func TestFoldedMessagesKeepOneOrderAcrossTopicsAndTakeTheirTopicsAlong(t *testing.T) {
	bubble(t, func(f *fixture) {
		f.before = func(_ context.Context, item *Item) error {
			if item.Message.ID == "opener+" {
				item.OpensTopic()
				time.Sleep(time.Minute)
			}
			return nil
		}
		in, _ := f.run("app")
		for i, m := range []lark.Message{
			{ID: "opener+"}, {ID: "reply+", Root: "opener+"}, {ID: "a1+", Root: "a"}, {ID: "apart", Root: "b"}, {ID: "a2", Root: "a"}, {ID: "flat+"},
		} {
			m.Chat, m.Content, m.Created = "chat", m.ID, time.Now().Add(time.Duration(i))
			if m.Root != "" {
				m.Thread = "thread"
			}
			f.must(f.add(in, m))
		}
		f.expect(time.Second, "apart")
		f.expect(time.Minute, "apart", "opener+", "reply+", "a1+", "a2", "flat+")
	})
}

func TestAFoldedMessageStaysBehindThoseOfItsTopicThatAreNot(t *testing.T) {
	bubble(t, func(f *fixture) {
		f.before = func(_ context.Context, item *Item) error {
			if item.Message.Content == "slow" {
				item.OpensTopic()
				time.Sleep(time.Minute)
			}
			return nil
		}
		in, _ := f.run("app")
		f.must(f.add(in, lark.Message{ID: "opener", Chat: "chat", Content: "slow"}))
		for _, id := range []string{"first+", "second+"} {
			time.Sleep(time.Second)
			f.must(f.add(in, lark.Message{ID: id, Chat: "chat", Root: "opener", Thread: "thread", Content: id}))
		}
		f.expect(time.Second)
		f.expect(time.Minute, "opener", "first+", "second+")
	})
}

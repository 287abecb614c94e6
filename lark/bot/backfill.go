package bot

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

const (
	// maxSearchCalls bounds one catch-up, since each call counts against a monthly quota.
	maxSearchCalls = 100
	maxChats       = maxSearchCalls / 2
	// lookBack stays within inbox.Memory, so that the inbox recognises every message that it has had.
	lookBack = 3 * 24 * time.Hour
	// overlap covers events that were still on their way, and a clock that is a little off.
	overlap = 5 * time.Minute
	// A topic or chat that has been quiet for longer is left to Feishu's own redelivery.
	topicQuiet = 7 * 24 * time.Hour
	chatQuiet  = 30 * 24 * time.Hour
)

type heardMark struct {
	FirstStart time.Time `json:"firstStart"`
	Heard      time.Time `json:"heard"` // everything before it has reached the inbox
}

const heardMarks = store.Bucket[heardMark]("backfill") // by app

// noteHeard records that every message up to t has reached the app's inbox. The first call marks the bot's first start.
func noteHeard(tx *store.Tx, app string, t time.Time) error {
	mark, found, err := heardMarks.Get(tx, app)
	if !found {
		mark.FirstStart = t
	}
	if err != nil || !t.After(mark.Heard) {
		return err
	}
	mark.Heard = t
	return heardMarks.Put(tx, app, mark)
}

// noteFirstStart records the bot's first start, once. No message from before it is ever searched for.
func noteFirstStart(db *store.DB, app string, now time.Time) error {
	if _, found, err := heardMarks.Load(db, app); err != nil || found {
		return err
	}
	return db.Update(func(tx *store.Tx) error { return noteHeard(tx, app, now) })
}

// missed is what a catch-up found.
type missed struct {
	Messages []lark.Message // oldest first; most of them may have been seen
	Denied   error          // why some chats may not be read
	CutShort bool           // maxSearchCalls was not enough
}

// findMissed lists the messages that may have been missed in the bot's chats and live topics.
// After an error the list is incomplete, and the search is worth repeating.
func findMissed(ctx context.Context, db *store.DB, client *lark.Client, now time.Time) (missed, error) {
	s := &search{client: client, chats: map[string]contacts.KnownChat{}, listed: map[string]bool{}}
	var known []contacts.KnownChat
	var live []outbox.Place
	err := db.View(func(tx *store.Tx) (err error) {
		mark, _, err := heardMarks.Get(tx, client.AppID())
		if err != nil {
			return err
		}
		s.since = newest(mark.FirstStart, mark.Heard.Add(-overlap), now.Add(-lookBack))
		known, live, err = whereToLook(tx, client.AppID(), now)
		return err
	})
	if err != nil {
		return missed{}, err
	}
	for i, chat := range known {
		if i == maxChats {
			break
		}
		if chat.Heard.IsZero() && !s.learn(ctx, &chat) {
			continue
		}
		s.chats[chat.ID] = chat
		s.list(ctx, chat.ID, chat.ID)
	}
	s.CutShort = s.CutShort || len(known) > maxChats
	for _, place := range live {
		if _, reached := s.chats[place.Chat]; reached {
			s.list(ctx, place.Chat, s.threadOf(ctx, place))
		}
	}
	// A chat's list may hide the replies to the new topics in it.
	for _, m := range s.Messages {
		s.list(ctx, m.Chat, m.Thread)
	}
	slices.SortStableFunc(s.Messages, func(a, b lark.Message) int { return a.Created.Compare(b.Created) })
	return s.missed, s.err
}

func newest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// whereToLook returns chats and topics, the most recently active first.
func whereToLook(tx *store.Tx, app string, now time.Time) (known []contacts.KnownChat, live []outbox.Place, err error) {
	if known, err = contacts.ChatsOf(tx, app); err != nil {
		return nil, nil, err
	}
	known = slices.DeleteFunc(known, func(chat contacts.KnownChat) bool { return now.Sub(chat.Heard) > chatQuiet })
	active := map[outbox.Place]time.Time{}
	err = topic.Each(tx, app, func(id string, place outbox.Place) error {
		info, err := session.Get(tx, id)
		if err != nil || place.Chat == "" || now.Sub(info.LastActive) > topicQuiet {
			return err
		}
		if place.Root != "" {
			live, active[place] = append(live, place), info.LastActive
		}
		if !slices.ContainsFunc(known, func(chat contacts.KnownChat) bool { return chat.ID == place.Chat }) {
			known = append(known, contacts.KnownChat{ID: place.Chat})
		}
		return nil
	})
	folds, foldsErr := topic.Folds(tx, app)
	for _, f := range folds {
		if place := f.Place.Shown(); now.Sub(f.Last) <= topicQuiet && topic.Occupied(tx, f.Place) {
			place.Thread, _ = outbox.Thread(tx, place) // without it, Feishu is asked
			live, active[place] = append(live, place), f.Last
		}
	}
	slices.SortFunc(known, func(a, b contacts.KnownChat) int { return b.Heard.Compare(a.Heard) })
	slices.SortFunc(live, func(a, b outbox.Place) int { return active[b].Compare(active[a]) })
	return known, live, errors.Join(err, foldsErr)
}

type search struct {
	missed
	client *lark.Client
	since  time.Time
	chats  map[string]contacts.KnownChat
	listed map[string]bool
	calls  int
	err    error
	// noGroups means that a refusal holds for every group.
	noGroups bool
}

// spend reports whether one more call may be made about chat.
func (s *search) spend(chat string) bool {
	if s.err != nil || s.noGroups && !s.chats[chat].Direct { // it is groups that need the sensitive scope
		return false
	}
	s.calls++
	s.CutShort = s.CutShort || s.calls > maxSearchCalls
	return s.calls <= maxSearchCalls
}

// failed reports whether a call failed, and notes the failures that matter. A chat or topic that is gone does not.
func (s *search) failed(err error) bool {
	switch kind := lark.KindOf(err); {
	case lark.Retryable(err), kind == lark.BadCredentials, kind == lark.QuotaSpent:
		s.err = err
	case kind == lark.NoPermission:
		// An external group is refused with the same code as a missing scope.
		s.Denied, s.noGroups = err, s.noGroups || strings.Contains(err.Error(), "scope")
	}
	return err != nil
}

// learn finds out whether a chat is a DM, where no mention is needed. A chat imported with its session is not known yet.
func (s *search) learn(ctx context.Context, chat *contacts.KnownChat) bool {
	if !s.spend(chat.ID) {
		return false
	}
	described, err := s.client.Chat(ctx, chat.ID)
	chat.Direct = described.Direct
	return !s.failed(err)
}

func (s *search) threadOf(ctx context.Context, place outbox.Place) string {
	if place.Thread != "" || !s.spend(place.Chat) {
		return place.Thread
	}
	opener, err := s.client.Get(ctx, place.Root)
	s.failed(err)
	return opener.Thread
}

// list reads a chat or one of its threads, from the newest message back to s.since.
func (s *search) list(ctx context.Context, chat, container string) {
	if container == "" || s.listed[container] {
		return
	}
	s.listed[container] = true
	query := lark.Query{In: container, NewestFirst: true, Since: newest(s.since, s.chats[chat].Joined)}
	// Oldest first in the end, so that messages of the same millisecond keep their order.
	defer func(from int) { slices.Reverse(s.Messages[from:]) }(len(s.Messages))
	for s.spend(chat) {
		page, next, err := s.client.List(ctx, query)
		if s.failed(err) {
			return
		}
		for _, m := range page {
			if m.Created.Before(query.Since) {
				return
			}
			if !m.Deleted && m.Sender.ID != "" && m.Sender.ID != s.client.AppID() {
				m.Chat, m.Direct = chat, s.chats[chat].Direct
				s.Messages = append(s.Messages, m)
			}
		}
		if query.Page = next; next == "" {
			return
		}
	}
}

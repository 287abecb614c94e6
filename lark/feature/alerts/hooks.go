package alerts

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

// A record is a webhook as it is stored. Signatures need the secret itself, and not a digest of it.
type record struct {
	ID string `json:"id"`
	Spec
	Secret  string    `json:"secret"`
	Created time.Time `json:"created"`
}

const webhooks = store.Bucket[record]("alerts-webhooks") // by id

const (
	maxName   = 60
	maxPrompt = 32 << 10
)

// Import stores a webhook that already has an id and a secret. If its name is taken, it gets a longer one.
func Import(tx *store.Tx, id, secret string, spec Spec, created time.Time) error {
	spec.Name = card.Line(cmp.Or(spec.Name, id), maxName)
	if _, err := find(tx, spec.Name); err == nil {
		spec.Name = card.Line(spec.Name, maxName/2) + " " + id[max(0, len(id)-8):]
	}
	return webhooks.Put(tx, id, record{ID: id, Spec: spec, Secret: secret, Created: created})
}

func find(tx *store.Tx, ref string) (record, error) {
	all, err := webhooks.Values(tx, "")
	if i := slices.IndexFunc(all, func(h record) bool { return Webhook{ID: h.ID, Spec: h.Spec}.Is(ref) }); i >= 0 {
		return all[i], nil
	}
	return record{}, cmp.Or(err, api.NotFound(noSuchWebhook.With(ref)))
}

func (a *alerts) describe(h record) Webhook {
	bot, _ := a.Bots.Bot(h.Bot)
	return Webhook{ID: h.ID, Spec: h.Spec, BotName: cmp.Or(bot.Name, h.Bot), Created: h.Created, Refused: a.meters.refusals(h.ID)}
}

func (a *alerts) address(h record) Address {
	address := Address{ID: h.ID, URL: a.WebhookURL() + "/webhook/" + url.PathEscape(h.ID), Secret: h.Secret}
	if h.Verify != VerifySignature {
		address.URL += "/" + h.Secret
	}
	return address
}

func (a *alerts) list(context.Context, api.None) ([]Webhook, error) {
	all, err := store.Read(a.DB, func(tx *store.Tx) ([]record, error) { return webhooks.Values(tx, "") })
	slices.SortStableFunc(all, func(a, b record) int { return a.Created.Compare(b.Created) })
	described := []Webhook{}
	for _, h := range all {
		described = append(described, a.describe(h))
	}
	return described, err
}

func (a *alerts) add(ctx context.Context, spec Spec) (Address, error) {
	h := record{ID: "wh_" + strings.ToLower(rand.Text()[:10]), Spec: spec, Secret: rand.Text(), Created: time.Now()}
	if err := a.check(ctx, &h.Spec); err != nil {
		return Address{}, err
	}
	return a.address(h), a.DB.Update(func(tx *store.Tx) error { return a.save(tx, h) })
}

func (a *alerts) save(tx *store.Tx, h record) error {
	if namesake, err := find(tx, h.Name); err == nil && namesake.ID != h.ID {
		return nameTaken.With(h.Name)
	}
	tx.OnCommit(func() { a.Events.Publish(WebhookChanged, h.ID) })
	return webhooks.Put(tx, h.ID, h)
}

func (a *alerts) change(ref string, change func(*record)) (h record, err error) {
	err = a.DB.Update(func(tx *store.Tx) error {
		if h, err = find(tx, ref); err != nil {
			return err
		}
		change(&h)
		return a.save(tx, h)
	})
	return h, err
}

func (a *alerts) edit(ctx context.Context, c Change) (Webhook, error) {
	h, err := store.Read(a.DB, func(tx *store.Tx) (record, error) { return find(tx, c.ID) })
	// Pausing must work also for a webhook whose chat or directory is gone.
	if h.Paused = true; err == nil && encodeJSON(h.Spec) != encodeJSON(c.Spec) {
		if c.Dir == h.Dir { // it stays on its machine, whichever is the bot's
			c.Dir = workdir.Spell(c.Dir)
		}
		err = a.check(ctx, &c.Spec)
	}
	if err == nil {
		h, err = a.change(c.ID, func(h *record) { h.Spec = c.Spec })
	}
	return a.describe(h), err
}

func (a *alerts) rotate(_ context.Context, ref Ref) (Address, error) {
	h, err := a.change(ref.ID, func(h *record) { h.Secret = rand.Text() })
	return a.address(h), err
}

func (a *alerts) remove(_ context.Context, ref Ref) (removed Webhook, err error) {
	err = a.DB.Update(func(tx *store.Tx) error {
		h, err := find(tx, ref.ID)
		if removed = a.describe(h); err != nil {
			return err
		}
		tx.OnCommit(func() { a.Events.Publish(WebhookChanged, h.ID) })
		return webhooks.Delete(tx, h.ID)
	})
	return removed, err
}

// check tidies what an owner typed, and refuses what could only fail when the first alert comes.
func (a *alerts) check(ctx context.Context, s *Spec) error {
	s.Name, s.Chat, s.Prompt, s.Workflow = strings.TrimSpace(s.Name), tidyID(s.Chat), strings.TrimSpace(s.Prompt), strings.TrimSpace(s.Workflow)
	s.AllowChats, s.Headers = config.SplitIDs(s.AllowChats...), config.SplitIDs(s.Headers...)
	s.Filters = slices.DeleteFunc(s.Filters, func(typed string) bool { return strings.TrimSpace(typed) == "" })
	bot, err := a.FindBot(strings.TrimSpace(s.Bot))
	switch s.Bot = bot.AppID; {
	case err != nil:
		return err
	case s.Name == "" || len([]rune(s.Name)) > maxName || strings.ContainsFunc(s.Name, unicode.IsControl):
		return badName.With(maxName)
	case len(s.Prompt) > maxPrompt:
		return texts.TextTooLong.With(maxPrompt >> 10)
	case s.Prompt != "" && s.Workflow != "":
		return promptOrWorkflow
	case s.Investigations < 0 || s.Signing.ToleranceSeconds < 0:
		return badNumber
	case !slices.Contains([]Verify{VerifyAny, VerifyToken, VerifySignature}, s.Verify):
		return badVerify
	case s.Chat == "" && len(s.AllowChats) == 0:
		return needsChat
	}
	for _, typed := range s.Filters {
		if _, err := parseFilter(typed); err != nil {
			return err
		}
	}
	for _, chat := range append([]string{s.Chat}, s.AllowChats...) {
		if chat != "" && (chat != AnyChat || chat == s.Chat) {
			err = cmp.Or(err, a.checkChat(ctx, bot, chat))
		}
	}
	if err == nil {
		s.Dir, err = a.checkDir(ctx, bot, s.Dir)
	}
	if err == nil && s.Workflow != "" {
		_, _, err = a.workflowFor(job{Workflow: s.Workflow, Dir: s.Dir, Body: "{}"})
	}
	if err == nil {
		s.Mention, err = a.people(ctx, bot.AppID, s.Mention)
	}
	return err
}

func tidyID(typed string) string { return unquote(strings.Join(config.SplitIDs(typed), ",")) }

// checkChat asks Feishu whether the bot is in a chat. If Feishu cannot say, the chat passes.
func (a *alerts) checkChat(ctx context.Context, bot config.Bot, chat string) error {
	if !isChatID(chat) {
		return badChat.With(chat)
	}
	if client, running := a.Apps.Client(bot.AppID); running {
		if _, err := client.Chat(ctx, chat); err != nil && !lark.Retryable(err) && lark.KindOf(err) != lark.NoPermission {
			return chatUnreachable.With(bot.Name, chat, lark.Explain(err))
		}
	}
	return nil
}

func isChatID(id string) bool {
	rest, found := strings.CutPrefix(id, "oc_")
	return found && len(id) < 100 && card.IsOpenID("ou_"+rest)
}

func (a *alerts) checkDir(ctx context.Context, bot config.Bot, typed string) (string, error) {
	if strings.TrimSpace(typed) == "" {
		return "", nil
	}
	return a.finder(bot).Find(ctx, typed)
}

func (a *alerts) finder(bot config.Bot) workdir.Finder {
	finder := a.Finder(bot)
	finder.OrHome = true
	return finder
}

// people turns e-mail addresses and mobile numbers into open_ids. With an error, it returns those that it has found.
func (a *alerts) people(ctx context.Context, app string, typed []string) (ids []string, err error) {
	typed = config.SplitIDs(typed...)
	var known map[string]string
	if addresses := slices.DeleteFunc(slices.Clone(typed), card.IsOpenID); len(addresses) > 0 {
		if client, running := a.Apps.Client(app); running {
			err = lark.Persist(ctx, func() (err error) {
				known, err = client.OpenIDs(ctx, addresses)
				return err
			})
		}
	}
	for _, entry := range typed {
		if id := cmp.Or(known[strings.ToLower(entry)], entry); card.IsOpenID(id) {
			ids = append(ids, id)
		} else if lark.Retryable(err) || lark.KindOf(err) == lark.NoPermission {
			err = lookupFailed.With(entry, lark.Explain(err))
		} else if !errors.As(err, new(texts.Text)) {
			err = nobodyCalled.With(entry)
		}
	}
	return ids, err
}

func (a *alerts) test(ctx context.Context, s Sample) (Delivery, error) {
	h, err := store.Read(a.DB, func(tx *store.Tx) (record, error) { return find(tx, s.ID) })
	if err != nil {
		return Delivery{}, err
	}
	if s.Body == "" {
		bot, _ := a.Bots.Bot(h.Bot)
		s.Body = encodeJSON(map[string]string{"title": sampleTitle.With(h.Name).In(bot.Lang), "message": sampleText.In(bot.Lang)})
		h.Filters, h.GroupBy = nil, ""
	}
	d, err := a.accept(ctx, h, request{Header: http.Header{"X-Github-Event": {s.Event}}, Body: []byte(s.Body), DryRun: s.DryRun})
	if err != nil || s.DryRun {
		return d, err
	}
	return a.awaitTopic(ctx, d)
}

package changes

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"botmux/assets"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
	"botmux/terminal/web"
)

const (
	pageName  = "diff"
	argChange = "change"

	pageFileLines = 3000
	pageLines     = 20000
	maxComments   = 100
	maxReview     = 128 << 10
)

// pages has the changes that a card has linked to, by session and a digest of the change.
const pages = store.Bucket[page]("changes-pages")

type page struct {
	Title   texts.Text `json:"title"`
	Repo    checkout   `json:"repo"`
	Change  git.Change `json:"change"`
	Reviews []string   `json:"reviews,omitempty"` // the ids of those that were sent, so that none is sent twice
}

// pageButtons lead to a change's page. The note is empty unless that opens only on this machine.
func (c *changes) pageButtons(tx *store.Tx, call *command.Call, repo checkout, change git.Change, title texts.Text) (buttons []card.Button, note card.Element, err error) {
	sum := sha256.Sum256([]byte(repo.At.Host + change.From + change.To + title.En))
	id, name := call.Session.ID, hex.EncodeToString(sum[:8])
	if key := store.Key(id, name); !pages.Has(tx, key) {
		err = pages.Put(tx, key, page{Title: title, Repo: repo, Change: change})
	}
	link, label := c.Terminals.PageLink(id, pageName, url.Values{argChange: {name}}), openPageLabel
	if words, local := texts.LocalLinkNote(link); local {
		note, label = card.Note(call.Say(words)), openLocalPageLabel
	}
	return []card.Button{
		{Label: call.Say(label), URL: link},
		{Label: call.Say(commentLinkLabel), Action: card.Action{Name: actionComment, Session: id}.With(argChange, name)},
	}, note, err
}

// sendCommentLink uses a direct message and nothing else: whoever opens the link gives the agent an operator's prompts.
func (c *changes) sendCommentLink(ctx context.Context, call *command.Call) (texts.Text, error) {
	name := call.Action.Args[argChange]
	p, found, err := pages.Load(c.DB, store.Key(call.Session.ID, name))
	if !found {
		return texts.Text{}, errors.Join(err, snapshotsCleared)
	}
	link, err := c.Terminals.PageWriteLink(call.Session.ID, pageName, url.Values{argChange: {name}}, call.Sender.ID)
	if err != nil {
		return texts.Text{}, err
	}
	private := card.Card{Title: call.Say(p.Title), Subtitle: call.Session.Title, Color: card.Blue}
	private.Add(card.Text(call.Say(commentLinkRules.With(int(web.WriteLinkLife.Minutes())))),
		card.Buttons(card.Button{Label: call.Say(openToCommentLabel), Style: card.Primary, URL: link}))
	if note, local := texts.LocalLinkNote(link); local {
		private.Add(card.Note(call.Say(note)))
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	_, err = c.Outbox.Send(ctx, outbox.Place{App: call.Bot.AppID, User: call.Sender.ID}, outbox.Card(private))
	if err != nil && !errors.Is(err, outbox.ErrPending) {
		return texts.Text{}, commentLinkUnsent.With(lark.Explain(err))
	}
	return commentLinkSent, nil
}

func (c *changes) servePage(w http.ResponseWriter, r *http.Request, v web.Visitor) error {
	key := store.Key(v.Session, r.URL.Query().Get(argChange))
	p, found, err := pages.Load(c.DB, key)
	switch {
	case !found:
		return errors.Join(err, snapshotsCleared)
	case v.Part == "":
		http.ServeFileFS(w, r, assets.Pages, "diff/index.html")
	case v.Part == "files":
		p.Repo.Session = v.Session
		files, err := c.hunks(r.Context(), c.distrusted(p.Repo), excerpt{p.Change, pageFileLines, pageLines})
		p.Change.Files = files
		respond(w, map[string]any{"title": p.Title.In(v.State.Lang), "change": p.Change}, err)
	case v.Part == "comments" && r.Method == http.MethodPost:
		var sent comments
		if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReview)).Decode(&sent) != nil || len(sent.Comments) > maxComments {
			err = tooManyComments.With(maxComments, maxReview>>10)
		} else {
			err = c.DB.Update(func(tx *store.Tx) error { return c.comment(tx, v, key, sent) })
		}
		respond(w, struct{}{}, err)
	default:
		http.NotFound(w, r)
	}
	return nil
}

func respond(w http.ResponseWriter, answer any, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(http.StatusConflict)
		answer = map[string]string{"error": texts.Of(err).En, "errorZh": texts.Of(err).Zh}
	}
	_ = json.NewEncoder(w).Encode(answer) // fails only when the browser has gone
}

// comments is what the page sends.
type comments struct {
	ID       string `json:"id"`
	Comments []struct {
		Path string   `json:"path"`
		Line git.Line `json:"line"`
		Text string   `json:"text"`
	} `json:"comments"`
}

// comment makes an operator's comments the next prompt, and shows them in the topic.
func (c *changes) comment(tx *store.Tx, v web.Visitor, key string, sent comments) error {
	if v.Operator == "" {
		return onlyOperatorsComment
	}
	var items []string
	for _, comment := range sent.Comments {
		where := fmt.Sprintf("%s:%d", comment.Path, comment.Line.New)
		if comment.Line.New == 0 {
			where = removedLine.With(comment.Path, comment.Line.Old).In(v.State.Lang)
		}
		if text := strings.TrimSpace(comment.Text); text != "" {
			items = append(items, where+"\n> "+card.Line(comment.Line.Text, 200)+"\n"+text)
		}
	}
	p, _, _ := pages.Get(tx, key)
	place, _, err := topic.PlaceOf(tx, v.Session)
	id, _, findErr := topic.Find(tx, place.App, place.Anchor())
	switch {
	case err != nil || findErr != nil:
		return errors.Join(err, findErr)
	case id != v.Session:
		return texts.LinkClosed
	case len(items) == 0:
		return noComments
	case sent.ID != "" && slices.Contains(p.Reviews, sent.ID):
		return nil
	}
	p.Reviews = append(p.Reviews, card.Line(sent.ID, 64))
	title, all := reviewTitle.With(len(items)).In(v.State.Lang), strings.Join(items, "\n\n")
	input := session.Input{
		Origin: bridge.Origin{Title: title, Sender: bridge.Sender{ID: v.Operator}},
		Text:   reviewPrompt.In(v.State.Lang) + "\n\n" + all,
	}
	shown := outbox.Markdown(card.Reply{Title: title, Color: card.Blue, Markdown: all, Verbatim: true})
	return errors.Join(pages.Put(tx, key, p), c.Outbox.Post(tx, place, shown...), c.Topics.Enter(tx, place, "", input))
}

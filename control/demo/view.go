package demo

import (
	"encoding/json"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/sim"
)

// The shapes that assets/demo/state.js describes.
type (
	worldView struct {
		Lang     texts.Lang    `json:"lang"`
		CLI      string        `json:"cli"`
		Ideas    []ideaView    `json:"ideas"`
		Mode     mode          `json:"mode"`
		Accounts []accountView `json:"accounts"`
		Chats    []chatView    `json:"chats"`
	}
	ideaView struct {
		Emoji  string     `json:"emoji"`
		Title  string     `json:"title"`
		About  string     `json:"about"`
		Prompt string     `json:"prompt"`
		Only   sim.Mode   `json:"only,omitempty"`
		As     string     `json:"as,omitempty"`   // who says it, if not whoever is looking
		Then   []ideaView `json:"then,omitempty"` // its steps, in the topic that it opens
	}
	accountView struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		Bot      bool   `json:"bot"`
		Operator bool   `json:"operator"`
		Online   bool   `json:"online"`
	}
	chatView struct {
		ID      string   `json:"id"`
		Name    string   `json:"name"`
		Mode    sim.Mode `json:"mode"`
		Members []string `json:"members"`
	}
	messageView struct {
		ID       string     `json:"id"`
		Revision int        `json:"revision"`
		Chat     string     `json:"chat"`
		Sender   string     `json:"sender"`
		Time     int64      `json:"time"`
		Text     string     `json:"text"`
		Topic    string     `json:"topic,omitempty"`
		Quote    string     `json:"quote,omitempty"`
		Recalled bool       `json:"recalled,omitempty"`
		Prose    []any      `json:"prose,omitempty"`
		Card     any        `json:"card,omitempty"`
		Files    []fileView `json:"files,omitempty"`
		State    *stateView `json:"state,omitempty"`
	}
	stateView struct {
		Title string `json:"title"`
		Color string `json:"color"`
	}
	fileView struct {
		Name  string `json:"name"`
		URL   string `json:"url"`
		Size  int    `json:"size"`
		Image bool   `json:"image"`
	}
)

func (t *tenant) accountViews() []accountView {
	var views []accountView
	for i, person := range t.people {
		views = append(views, accountView{ID: person.UnionID, Name: person.Name, Operator: i == 0})
	}
	for _, bot := range t.bots {
		views = append(views, accountView{ID: bot.UnionID, Name: bot.Name, Bot: true, Online: t.Connections(bot) > 0})
	}
	return views
}

func (t *tenant) chatViews() []chatView {
	var views []chatView
	for _, chat := range t.Chats() {
		if len(chat.Members) == 0 { // it was disbanded
			continue
		}
		view := chatView{ID: chat.ID, Name: chat.Name, Mode: chat.Mode}
		for _, member := range chat.Members {
			view.Members = append(view.Members, member.UnionID)
		}
		views = append(views, view)
	}
	return views
}

func (t *tenant) messageView(m sim.Message) messageView {
	view := messageView{
		ID: m.ID, Revision: m.Revision, Chat: m.Chat.ID, Sender: m.Sender.UnionID,
		Time: m.Created.UnixMilli(), Text: m.Text, Recalled: m.Recalled, State: stateOf(m),
	}
	if m.Topic() != m.ID {
		view.Topic = m.Topic()
	} else {
		view.Quote = m.ParentID
	}
	for _, r := range m.Resources {
		view.Files = append(view.Files, fileView{Name: r.Name, URL: "files/" + m.ID + "/" + r.Key, Size: len(r.Data), Image: r.IsImage()})
	}
	switch {
	case m.Type == "audio":
		view.Text, view.Files = voiceMark+" ▂▅▇▅▂▃▆▃", nil
		view.Prose = plainProse(view.Text, nil)
	case m.Card != nil:
		view.Card = t.cardView(m)
	case m.Type == "post" && m.Sender.IsBot():
		view.Prose = markdownProse(m.Text, t.nameOf)
	case m.Type == "text" || m.Type == "post":
		var names []string
		for _, a := range m.Mentions {
			names = append(names, a.Name)
		}
		view.Prose = plainProse(m.Text, names)
	}
	return view
}

// stateOf returns what m says of the state of its topic's session or run. Most cards, such as a request's, say nothing of it.
func stateOf(m sim.Message) *stateView {
	holds := func(match func(string, string) bool, words string, phrases ...texts.Text) bool {
		return slices.ContainsFunc(phrases, func(p texts.Text) bool { return match(words, p.Zh) || match(words, p.En) })
	}
	switch {
	case !m.Sender.IsBot():
	case holds(strings.HasSuffix, m.Text, texts.SessionReopened), holds(strings.Contains, m.Text, texts.CardMoved):
		return &stateView{}
	case m.Card != nil && holds(strings.HasPrefix, m.Card.Title,
		texts.CardStarting, texts.CardWorking, texts.CardNeedsInput, texts.CardReady, texts.CardFailed, texts.CardStopped,
		texts.CardClosed, texts.CardDisconnected, texts.WorkflowTitle.With("")):
		return &stateView{m.Card.Title, m.Card.Template}
	}
	return nil
}

// cardView is the card's JSON, with prose beside each Markdown text, and beside
// each control what the page sends back when it is used.
func (t *tenant) cardView(m sim.Message) any {
	var card map[string]any
	_ = json.Unmarshal([]byte(m.Content), &card) // the simulator has read it
	controls := m.Card.Controls
	var visit func(any)
	visit = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				visit(item)
			}
		case map[string]any:
			if content, ok := value["content"].(string); ok && value["tag"] != "plain_text" {
				value["prose"] = markdownProse(content, t.nameOf)
			}
			if len(controls) > 0 && value["tag"] == controls[0].Tag {
				value["control"], controls = controls[0], controls[1:]
			}
			for _, key := range []string{"header", "title", "text", "columns", "elements"} {
				visit(value[key])
			}
		}
	}
	visit(card["body"])
	return card
}

func (t *tenant) nameOf(openID string) string {
	for _, a := range t.accounts() {
		if slices.ContainsFunc(t.bots, func(viewer *sim.App) bool { return a.OpenID(viewer) == openID }) {
			return a.Name
		}
	}
	return openID
}

package card

import (
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
)

// FieldComment names the form field that says why a plan is denied.
const FieldComment = "comment"

// ArgOffer is the adapters.OfferKind that an ActionDecide takes up, if any.
const ArgOffer = "offer"

const (
	detailSize = 14 << 10
	maxComment = 1000
	maxCovered = 400
)

// Request is the card of a dialog that waits for a person, or of how it ended.
func (s Session) Request(r session.Request) Card {
	c := Card{Title: requestTitle(r.Dialog).In(s.Lang), Subtitle: s.cliName(), Color: Orange}
	if title := Line(r.Asked.Title, maxTitle); title != "" {
		c.Subtitle += " · " + title
	}
	c.Summary = c.Title
	shown, whole := detail(r.Dialog)
	if c.Add(shown); !whole {
		c.Add(Note(texts.RequestTooLong.In(s.Lang)))
	}
	if r.Outcome != "" {
		s.addOutcome(&c, r)
		return c
	}
	c.Add(s.controls(r)...)
	c.Add(Reply{}.footer(Humans(r.Asked)))
	return c
}

// Overflow returns a dialog's whole detail if its card cannot show all of it.
// Nobody should approve what they could not read.
func Overflow(dialog adapters.Dialog) (all Reply, needed bool) {
	_, whole := detail(dialog)
	return wholeDetail(dialog), !whole
}

// Humans returns the people who sent the messages, each once. Mentioning a bot would start a turn of its own.
func Humans(origins ...bridge.Origin) []Person {
	var people []Person
	seen := map[string]bool{}
	for _, origin := range origins {
		ids := strings.Fields(origin.Notify)
		if !origin.Sender.Bot {
			ids = append([]string{origin.Sender.ID}, ids...)
		}
		for _, id := range ids {
			if IsOpenID(id) && !seen[id] {
				seen[id] = true
				people = append(people, Person{OpenID: id})
			}
		}
	}
	return people
}

func wholeDetail(dialog adapters.Dialog) Reply {
	text := spelledOut(dialog.Detail)
	switch {
	case dialog.Kind == adapters.Plan || strings.TrimSpace(text) == "":
		return Reply{Markdown: text}
	case dialog.Kind == adapters.Unknown: // a screen needs its columns
		return Reply{Markdown: Fence("", text)}
	case dialog.Language == "diff":
		text = numbered(text)
	}
	return Reply{Markdown: text, Verbatim: true}
}

// detail shows as much of a dialog's detail as fits its card.
func detail(dialog adapters.Dialog) (shown Element, whole bool) {
	all := wholeDetail(dialog)
	parts := all.parts(detailSize)
	switch {
	case len(parts) == 0:
	case !all.Verbatim:
		shown = trusted(parts[0].safe)
	case dialog.Language == "diff":
		shown = coloured(parts[0].source)
	default:
		shown = verbatim(parts[0].source)
	}
	return shown, len(parts) <= 1
}

func requestTitle(dialog adapters.Dialog) texts.Text {
	switch dialog.Kind {
	case adapters.Permission:
		if dialog.Tool == "" {
			return texts.RequestPermission.With(texts.RequestSomeTool)
		}
		return texts.RequestPermission.With(Line(dialog.Tool, maxLabel))
	case adapters.Plan:
		return texts.RequestPlan
	case adapters.Questions:
		return texts.RequestQuestion
	case adapters.Draft:
		return texts.RequestDraft
	default:
		return texts.RequestUnknown
	}
}

func (s Session) controls(r session.Request) []Element {
	about := func(name string) Action { return s.action(name).With(ArgRequest, r.ID).With(ArgDialog, r.Dialog.ID) }
	decide := func(label texts.Text, allow bool, style Style) Button {
		return s.button(label, about(ActionDecide).With(ArgAllow, strconv.FormatBool(allow)), style)
	}
	deny := decide(texts.RequestDeny, false, Danger)
	var offers []Button
	var notes []string
	for _, offer := range r.Dialog.Offers {
		take := decide(offerLabel(r.Dialog, offer), true, "")
		take.Action = take.Action.With(ArgOffer, string(offer.Kind))
		if offers = append(offers, take); offer.Covers != "" {
			notes = append(notes, s.covered(r.Dialog, offer))
		}
	}
	if s.Info.Approvals == session.ApprovalsOff { // there is nothing to be spared
		offers, notes = nil, nil
	} else if len(offers) > 0 {
		notes = append(notes, texts.OfferIsForSession.In(s.Lang))
	}
	switch r.Dialog.Kind {
	case adapters.Permission:
		return []Element{Buttons(decide(texts.RequestAllow, true, Primary), deny), Buttons(offers...), Note(strings.Join(notes, "\n"))}
	case adapters.Plan:
		comment := Input(FieldComment, texts.RequestComment.In(s.Lang), "")
		return []Element{Form("plan", []Element{comment}, decide(texts.RequestApprove, true, Primary), deny), Buttons(offers...)}
	case adapters.Questions:
		return Questions(r.Dialog.Questions, about(ActionAnswer), s.Lang)
	case adapters.Draft:
		buttons := append([]Button{decide(texts.RequestClearDraft, true, Danger)}, s.terminalButtons()...)
		return []Element{Text(texts.RequestDraftHelp.In(s.Lang)), Buttons(buttons...), s.LinkNote()}
	default:
		return []Element{Text(texts.RequestKeysHelp.In(s.Lang)), s.keys(r.Turn, r.Dialog.ID), Buttons(s.terminalButtons()...), s.LinkNote()}
	}
}

func offerLabel(dialog adapters.Dialog, offer adapters.Offer) texts.Text {
	switch {
	case dialog.Kind == adapters.Plan:
		return texts.OfferPlanEdits
	case offer.Kind == adapters.OfferEdits:
		return texts.OfferEdits
	case dialog.Language == "bash":
		return texts.OfferAlwaysCommand
	case dialog.Language == "diff" && offer.Covers == "":
		return texts.OfferAlwaysFiles
	}
	return texts.OfferAlways
}

// covered names an offer, and all that it allows.
func (s Session) covered(dialog adapters.Dialog, offer adapters.Offer) string {
	if offer.Covers == "" {
		return offerLabel(dialog, offer).In(s.Lang)
	}
	return texts.OfferCovers.With(offerLabel(dialog, offer), Line(spelledOut(offer.Covers), maxCovered)).In(s.Lang)
}

func (s Session) addOutcome(c *Card, r session.Request) {
	c.Add(Answers(r.Dialog.Questions, r.Decision.Answers)...)
	if r.Outcome != session.Decided {
		c.Color = Grey
		c.Add(Note(texts.RequestRetired.In(s.Lang)))
		return
	}
	outcome := texts.RequestAllowed
	c.Color = Green
	switch {
	case !r.Decision.Allow:
		outcome, c.Color = texts.RequestDenied, Red
	case r.Dialog.Kind == adapters.Questions:
		outcome = texts.RequestAnswered
	case r.Dialog.Kind == adapters.Draft:
		outcome = texts.RequestCleared
	}
	c.Add(Mention(outcome.In(s.Lang), r.By.ID), Text(Line(r.Decision.Comment, maxComment)))
	if offer, taken := r.Dialog.Taken(r.Decision); taken {
		c.Add(Note(s.covered(r.Dialog, offer)))
	}
}

package access

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/rights"
	"botmux/store"
	"botmux/store/audit"
)

// targets returns whom /grant or /revoke is about, or nobody for the whole chat.
// A mention in front of the command is ambiguous, and must not open a chat by accident.
func targets(call *command.Call) ([]lark.Person, error) {
	named := slices.DeleteFunc(others(call, call.Body.Mentions), func(who lark.Person) bool { return slices.Contains(call.Body.Leading, who) })
	if len(named) > 0 || strings.EqualFold(call.Args, "all") || call.Args == "" && len(others(call, call.Body.Leading)) == 0 {
		return named, nil
	}
	return nil, grantUsage
}

// subjectOf names the targets for the audit record.
func subjectOf(people []lark.Person) string {
	var names []string
	for _, who := range people {
		names = append(names, nameOf(who)+" "+who.ID)
	}
	return cmp.Or(strings.Join(names, ", "), "all")
}

var quotaWords = regexp.MustCompile(`^([1-9]\d{0,8}) ?(条|次|条消息|messages?)?[。.]?$`)

// quotaIn returns the N of "/grant @someone N", or 0 if no number was given.
func quotaIn(call *command.Call) (int, error) {
	rest := call.Args
	// The longest name goes first, in case another is its beginning.
	for _, who := range slices.SortedFunc(slices.Values(call.Body.Mentions), func(a, b lark.Person) int { return len(b.Name) - len(a.Name) }) {
		rest = strings.ReplaceAll(rest, "@"+who.Name, "")
	}
	rest = strings.TrimSpace(width.Fold.String(rest))
	if number := quotaWords.FindStringSubmatch(rest); number != nil {
		return strconv.Atoi(number[1])
	}
	if strings.ContainsAny(rest, "0123456789一二两三四五六七八九十百千") {
		return 0, quotaUsage
	}
	return 0, nil
}

func (a access) grant(_ context.Context, call *command.Call) (reply texts.Text, err error) {
	people, err := targets(call)
	if err != nil {
		return reply, err
	}
	call.Deed.Subject = subjectOf(people)
	if len(people) == 0 {
		return a.answer(call, func(tx *store.Tx) (texts.Text, error) {
			return texts.Lines.With(chatOpened, caution(call.Bot)), rights.Give(tx, call.Bot, rights.Grant{Where: call.Place.Chat, Who: rights.Everyone}, rights.Limit{})
		})
	}
	messages, err := quotaIn(call)
	if err != nil {
		return reply, err
	}
	call.Deed = audit.Deed{} // the click on the card decides
	return reply, call.Commit(func(tx *store.Tx) error {
		for _, who := range people {
			if err := a.post(tx, call.Bot, request{Who: who, Place: call.Place, Message: call.Message.ID, Quota: messages}, ""); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a access) revoke(_ context.Context, call *command.Call) (texts.Text, error) {
	people, err := targets(call)
	if err != nil {
		return texts.Text{}, err
	}
	call.Deed.Subject = subjectOf(people)
	return a.answer(call, func(tx *store.Tx) (texts.Text, error) {
		r := &revocation{tx: tx, call: call}
		if len(people) == 0 {
			r.chat()
		}
		for _, who := range people {
			r.person(who)
		}
		return r.report()
	})
}

type revocation struct {
	tx     *store.Tx
	call   *command.Call
	lines  []texts.Text
	listed bool // bots.json has something that was taken
	err    error
}

func (r *revocation) take(where, who string) bool {
	if r.err != nil {
		return false
	}
	had, listed, err := rights.Take(r.tx, r.call.Bot, rights.Grant{Where: where, Who: who})
	r.listed, r.err = r.listed || had && listed, err
	return had
}

func (r *revocation) chat() {
	if r.take(r.call.Place.Chat, rights.Everyone) {
		r.lines = append(r.lines, chatClosed)
	} else {
		r.lines = append(r.lines, chatWasNotOpen)
	}
}

func (r *revocation) person(who lark.Person) {
	// Only the owner can revoke, so this also keeps the last operator.
	if who.ID == r.call.Sender.ID {
		r.lines = append(r.lines, ownerStays)
		return
	}
	before := len(r.lines)
	for _, right := range []struct {
		where string
		text  texts.Text
	}{{r.call.Place.Chat, revokedHere}, {rights.Anywhere, revokedAnywhere}, {rights.AsOperator, revokedOperator}} {
		if r.take(right.where, who.ID) {
			r.lines = append(r.lines, right.text.With(nameOf(who)))
		}
	}
	if len(r.lines) == before {
		r.lines = append(r.lines, nothingToRevoke.With(nameOf(who)))
	}
}

func (r *revocation) report() (texts.Text, error) {
	if r.err != nil {
		return texts.Text{}, r.err
	}
	access, err := rights.Access(r.tx, r.call.Bot, r.call.Place.Chat)
	if access.Open || access.Oncall {
		r.lines = append(r.lines, stillOpen)
	}
	if r.listed {
		r.lines = append(r.lines, overridesFile)
	}
	report := r.lines[0]
	for _, line := range r.lines[1:] {
		report = texts.Lines.With(report, line)
	}
	return report, err
}

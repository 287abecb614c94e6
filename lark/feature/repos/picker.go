package repos

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/topic"
	"botmux/session/workdir"
	"botmux/store/config"
)

const (
	actionPick   = "repo_pick" // an option, or else the default directory
	actionBrowse = "repo_browse"

	argAnchor   = "anchor"
	argOffer    = "offer"
	argRepo     = "repo" // of a button, in place of an option
	argWorktree = "worktree"

	// pageSize keeps a page of long Chinese names within a card's size.
	pageSize  = 50
	nameShown = 40
)

// picker is one view of an offer.
type picker struct {
	offer
	Listing
	card.Browsing
	bot       config.Bot
	isolating bool // a choice gets a new worktree
}

// optionValue names a repository whatever its number becomes in a later listing.
func optionValue(repo Repo) string {
	sum := sha256.Sum256([]byte(repo.Path))
	return hex.EncodeToString(sum[:6])
}

func (p picker) action(name string) card.Action {
	action := card.Action{Name: name}.With(argAnchor, p.Place.Anchor()).With(argOffer, p.ID)
	if p.isolating {
		return action.With(argWorktree, "1")
	}
	return action
}

// in returns the same view, for choosing a new worktree or the checkout itself.
func (p picker) in(worktree bool) picker {
	p.isolating = worktree
	return p
}

// apart offers, ahead of all else, a worktree for each checkout in which another topic works.
func (p picker) apart() (elements []card.Element) {
	const most = 3
	lang := p.bot.Lang
	for _, used := range p.InUse {
		i := slices.IndexFunc(p.Repos, func(repo Repo) bool { return repo.Path == used.Path })
		if i < 0 || !p.lists(p.Repos[i]) || len(elements) == 2*most {
			continue
		}
		name := p.onHost(p.Repos[i], p.Repos[i].Name())
		elements = append(elements, card.Text(projectInUse.With(name, used.user()).In(lang)), card.Buttons(card.Button{
			Label: projectWorktreeOf.With(name).In(lang), Style: card.Primary, Action: p.in(true).action(actionPick).With(argRepo, optionValue(p.Repos[i])),
		}))
	}
	return elements
}

// buttons take the default directory, and change between the two kinds of choice.
func (p picker) buttons(style card.Style) card.Element {
	lang := p.bot.Lang
	other := card.Button{Label: projectInWorktree.In(lang), Action: p.Keep(p.in(!p.isolating).action(actionBrowse))}
	if p.isolating {
		other.Label = projectInCheckout.In(lang)
		return card.Buttons(other)
	}
	standard := card.Button{Label: projectUseDefault.In(lang), Style: style, Action: p.action(actionPick)}
	if topic.Isolates(p.bot, "") {
		return card.Buttons(standard)
	}
	return card.Buttons(standard, other)
}

func (p picker) card() card.Card {
	lang := p.bot.Lang
	c := card.Card{Title: projectPickTitle.In(lang), Color: card.Blue}
	if p.Session != "" {
		c.Color = card.Orange
		c.Add(card.Text(projectSwitchWarning.With(p.Current).In(lang)))
	}
	options, hint, style := p.options(), projectPickHint, card.Primary
	if p.isolating {
		hint = projectWorktreeHint
		c.Add(card.Text(projectWorktreeWhy.In(lang)))
	} else if apart := p.apart(); len(apart) > 0 {
		style = ""
		c.Add(apart...)
	}
	from, until := p.Window(len(options), pageSize)
	if len(p.Repos) > pageSize {
		c.Add(p.SearchBox(p.action(actionBrowse), projectSearchHint.In(lang), lang))
	}
	if p.Away {
		c.Add(card.Text(projectHostAway.With(p.Host).In(lang)))
	}
	if len(options) == 0 && p.Query != "" {
		c.Add(card.Text(texts.NothingMatches.With(p.Query).In(lang)))
	} else if len(options) > 0 {
		c.Add(card.Select{Placeholder: hint.In(lang), Options: options[from:until], Action: p.action(actionPick)}.Element())
	}
	c.Add(p.Pager(p.action(actionBrowse), len(options), pageSize, lang)...)
	c.Add(p.buttons(style))
	if p.Partial {
		c.Add(card.Note(projectPartial.In(lang)))
	}
	c.Add(card.Note(projectFooter.With(cmp.Or(p.Default, p.bot.WorkingDir)).In(lang)))
	return c
}

// onHost shortens a repository's name, and puts its machine first unless both it and the topic are on this one.
func (p picker) onHost(repo Repo, name string) string {
	if on := workdir.Host(repo.Path); on != "" || p.Host != "" {
		name = cmp.Or(on, config.LocalHost) + ":" + name
	}
	return card.Line(name, nameShown)
}

func (p picker) options() (options []card.Option) {
	namesakes := map[[2]string]int{}
	for _, repo := range p.Repos {
		namesakes[[2]string{workdir.Host(repo.Path), repo.Name()}]++
	}
	for i, repo := range p.Repos {
		if !p.lists(repo) || !p.Matches(p.onHost(repo, ""), repo.Path, repo.Branch) {
			continue
		}
		name := repo.Name()
		if namesakes[[2]string{workdir.Host(repo.Path), name}] > 1 {
			name = filepath.Join(filepath.Base(filepath.Dir(repo.Path)), name)
		}
		label := []string{fmt.Sprintf("%d. %s", i+1, p.onHost(repo, name))}
		if repo.Branch != "" {
			label = append(label, "("+card.Line(repo.Branch, nameShown)+")")
		}
		if repo.Worktree {
			label = append(label, "[worktree]")
		}
		if repo.Stale {
			label = append(label, projectAwayMark.In(p.bot.Lang))
		}
		if repo.Path == p.Current {
			label = append(label, projectCurrent.In(p.bot.Lang))
		}
		if slices.ContainsFunc(p.InUse, func(used inUse) bool { return used.Path == repo.Path }) && !p.isolating {
			label = append(label, projectUsedMark.In(p.bot.Lang))
		}
		options = append(options, card.Option{Label: strings.Join(label, " "), Value: optionValue(repo)})
	}
	return options
}

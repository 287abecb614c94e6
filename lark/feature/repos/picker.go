package repos

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/store/config"
)

const (
	actionPick   = "repo_pick" // an option, or else the default directory
	actionBrowse = "repo_browse"

	argAnchor = "anchor"
	argOffer  = "offer"

	// pageSize keeps a page of long Chinese names within a card's size.
	pageSize  = 50
	nameShown = 40
)

// picker is one view of an offer.
type picker struct {
	offer
	Listing
	card.Browsing
	bot config.Bot
}

// optionValue names a repository whatever its number becomes in a later listing.
func optionValue(repo Repo) string {
	sum := sha256.Sum256([]byte(repo.Path))
	return hex.EncodeToString(sum[:6])
}

func (p picker) action(name string) card.Action {
	return card.Action{Name: name}.With(argAnchor, p.Place.Anchor()).With(argOffer, p.ID)
}

func (p picker) card() card.Card {
	lang := p.bot.Lang
	c := card.Card{Title: projectPickTitle.In(lang), Color: card.Blue}
	if p.Session != "" {
		c.Color = card.Orange
		c.Add(card.Text(projectSwitchWarning.With(p.Current).In(lang)))
	}
	options := p.options()
	from, until := p.Window(len(options), pageSize)
	if len(p.Repos) > pageSize {
		c.Add(p.SearchBox(p.action(actionBrowse), projectSearchHint.In(lang), lang))
	}
	if len(options) == 0 {
		c.Add(card.Text(texts.NothingMatches.With(p.Query).In(lang)))
	} else {
		c.Add(card.Select{Placeholder: projectPickHint.In(lang), Options: options[from:until], Action: p.action(actionPick)}.Element())
	}
	c.Add(p.Pager(p.action(actionBrowse), len(options), pageSize, lang)...)
	c.Add(card.Buttons(card.Button{Label: projectUseDefault.In(lang), Style: card.Primary, Action: p.action(actionPick)}))
	if p.Partial {
		c.Add(card.Note(projectPartial.In(lang)))
	}
	c.Add(card.Note(projectFooter.With(p.bot.WorkingDir).In(lang)))
	return c
}

func (p picker) options() (options []card.Option) {
	namesakes := map[string]int{}
	for _, repo := range p.Repos {
		namesakes[repo.Name()]++
	}
	for i, repo := range p.Repos {
		if !p.Matches(repo.Path, repo.Branch) {
			continue
		}
		name := repo.Name()
		if namesakes[name] > 1 {
			name = filepath.Join(filepath.Base(filepath.Dir(repo.Path)), name)
		}
		label := []string{fmt.Sprintf("%d. %s", i+1, card.Line(name, nameShown))}
		if repo.Branch != "" {
			label = append(label, "("+card.Line(repo.Branch, nameShown)+")")
		}
		if repo.Worktree {
			label = append(label, "[worktree]")
		}
		if repo.Path == p.Current {
			label = append(label, projectCurrent.In(p.bot.Lang))
		}
		options = append(options, card.Option{Label: strings.Join(label, " "), Value: optionValue(repo)})
	}
	return options
}

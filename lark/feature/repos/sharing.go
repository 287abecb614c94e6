package repos

import (
	"path/filepath"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// guestRule returns whether a guest may choose a directory, which must have no links in its path.
func (t territory) guestRule(here config.Home) func(dir string) bool {
	within := func(path, dir string) bool {
		return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
	}
	home, botmux := adapters.RealPath(here.UserDir()), adapters.RealPath(here.Dir)
	if workers := filepath.Dir(botmux); filepath.Base(workers) == "workers" { // a worker's home lies beside those of others
		botmux = filepath.Dir(workers)
	}
	var roots []string
	for _, root := range t.Roots {
		roots = append(roots, adapters.RealPath(root))
	}
	return func(dir string) bool {
		return t.ForGuests && slices.ContainsFunc(roots, func(root string) bool { return within(dir, root) }) &&
			!within(home, dir) && !within(botmux, dir) && !within(dir, botmux)
	}
}

// inUse is a listed checkout in which another open topic works.
type inUse struct {
	Path  string `json:"path"`
	Title string `json:"title,omitempty"` // left out where the picker's readers may not see that topic
}

func (u inUse) user() texts.Text {
	if u.Title == "" {
		return projectTopicElsewhere
	}
	return projectTopicNamed.With(u.Title)
}

// checkoutsInUse lists those that the last active topics use first.
func (r *repos) checkoutsInUse(bot config.Bot, place outbox.Place, found findings) (used []inUse) {
	if topic.Isolates(bot, "") {
		return nil
	}
	for _, other := range r.otherTopics(place) {
		top := found.Tops[other.Where()]
		listed := func(repo Repo) bool { return repo.Path == top }
		if top != "" && !slices.ContainsFunc(used, func(u inUse) bool { return u.Path == top }) && slices.ContainsFunc(found.Repos, listed) {
			used = append(used, inUse{top, other.Title})
		}
	}
	return used
}

// otherTopics returns the open sessions elsewhere that have no worktree of their own, with only the titles that may be shown at place.
func (r *repos) otherTopics(place outbox.Place) (others []session.Info) {
	_ = r.DB.View(func(tx *store.Tx) error { // a picker without these hints still works
		for _, bot := range r.Bots.Current().Bots {
			_ = topic.Each(tx, bot.AppID, func(id string, at outbox.Place) error {
				info, err := session.Get(tx, id)
				info.Workspace = info.Coming()
				if _, own := topic.WorktreeOf(tx, info.Where()); own || err != nil || at.Anchor() == place.Anchor() {
					return nil
				}
				if at.Chat != place.Chat {
					info.Title = ""
				}
				others = append(others, info)
				return nil
			})
		}
		return nil
	})
	slices.SortFunc(others, func(a, b session.Info) int { return b.LastActive.Compare(a.LastActive) })
	return others
}

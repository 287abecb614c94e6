package repos

import (
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/git"
	"botmux/store"
	"botmux/store/config"
)

// guestRule returns whether a guest may choose a directory, which must have no links in its path.
func (r *repos) guestRule(bot config.Bot) func(dir string) bool {
	within := func(path, dir string) bool {
		return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
	}
	home, botmux := adapters.RealPath(r.Home.UserDir()), adapters.RealPath(r.Home.Dir)
	var roots []string
	for _, root := range bot.WorkingDirs {
		roots = append(roots, adapters.RealPath(root))
	}
	return func(dir string) bool {
		return !bot.NoRootNamed && slices.ContainsFunc(roots, func(root string) bool { return within(dir, root) }) &&
			!within(home, dir) && !within(botmux, dir) && !within(dir, botmux)
	}
}

func (r *repos) markForGuests(bot config.Bot, listing Listing) {
	allows := r.guestRule(bot)
	for i, repo := range listing.Repos {
		listing.Repos[i].ForGuests = allows(repo.real)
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

// checkoutsInUse lists those that the last active topics use first. It looks at the disk.
func (r *repos) checkoutsInUse(bot config.Bot, place outbox.Place, listing Listing) (used []inUse) {
	if topic.Isolates(bot, "") {
		return nil
	}
	tops := map[string]string{}
	for _, other := range r.otherTopics(place) {
		if _, seen := tops[other.Dir]; seen {
			continue
		}
		if tops[other.Dir] = ""; config.IsDir(other.Dir) {
			tops[other.Dir] = git.Top(other.Dir)
		}
		i := slices.IndexFunc(listing.Repos, func(repo Repo) bool { return repo.real == tops[other.Dir] })
		if i >= 0 && !slices.ContainsFunc(used, func(u inUse) bool { return u.Path == listing.Repos[i].Path }) {
			used = append(used, inUse{listing.Repos[i].Path, other.Title})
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
				info.Dir = info.Coming().Dir
				if _, own := topic.WorktreeOf(tx, info.Dir); own || err != nil || at.Anchor() == place.Anchor() {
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

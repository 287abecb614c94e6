package git

import "testing"

func TestUnpushedCoversEveryCheckoutBranchAndStash(t *testing.T) {
	eachTrust(t, files{"a": "a\n"}, func(t *testing.T, c checkout) {
		unpushed := func() Loss { return must(c.Unpushed(t.Context())) }
		same(t, "without a remote", len(unpushed().Commits), 1)
		c.withRemote()
		_, topic := c.worktree("t")
		same(t, "all is pushed", unpushed().None(), true)

		c.put(files{"a": "edited\n"})
		topic.put(files{"new": "new\n"})
		same(t, "files", unpushed().Files, []string{topic.path("new"), "a"})
		c.git("stash", "-q")
		topic.rm("new")
		same(t, "with a stash", unpushed().None(), false)
		c.git("stash", "drop", "-q")

		topic.commit(files{"b": "b\n"})
		c.git("merge", "-q", "wt/t")
		same(t, "merged but not pushed", len(unpushed().Commits), 1)
		c.git("push", "-q", "origin", "main")
		same(t, "pushed again", unpushed().None(), true)
	})
}

package git

import (
	"cmp"
	"context"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"botmux/assets/texts"
)

// addresses returns where the remote is fetched from and pushed to.
func (j *job) addresses() (fetch, push string) {
	fetch = j.setting("remote." + j.Remote + ".url")
	return fetch, cmp.Or(j.setting("remote."+j.Remote+".pushurl"), fetch)
}

// WithRemote notices a remote that was added or renamed since [Open], unless a confined agent could have done that.
func (r Repo) WithRemote(ctx context.Context) Repo {
	if !r.Confined {
		if now, err := Open(ctx, r.Dir, r.Store); err == nil && now.CommonDir == r.CommonDir {
			r.Remote, r.RemotePin = now.Remote, now.RemotePin
		}
	}
	return r
}

// network returns the way to reach the remote, and the name that it has there. A confined
// checkout has the address that it had when it was opened, and the user's global credentials.
func (j *job) network() (runner, string) {
	g := j.work()
	g.foreign = true
	if !j.Confined {
		return g, j.Remote
	}
	fetch, push := j.addresses()
	if digest(fetch, push) != j.RemotePin {
		j.fail(tampered.With("remote." + j.Remote + ".url"))
	}
	pairs := j.confinedSettings()
	for key, address := range map[string]string{"url": fetch, "pushurl": push} {
		if path := strings.TrimPrefix(address, "file://"); !hosted.MatchString(path) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(j.Dir, path)
			}
			// The hooks of a repository on this machine would run outside the sandbox.
			if address = resolved(path); within(address, j.Dir) || within(address, j.CommonDir) {
				j.fail(tampered.With(address))
			}
		}
		pairs = append(pairs, "remote.pinned."+key, address)
	}
	g.dir = j.scratch
	return g.with(configured(pairs...)...), "pinned"
}

func (r Repo) tracking(branch string) string { return "refs/remotes/" + r.Remote + "/" + branch }

// defaultBranch returns the remote's default branch, or "".
func (j *job) defaultBranch() string {
	if j.Remote == "" {
		return ""
	}
	ref, _ := j.refs().ask("symbolic-ref", "-q", j.tracking("HEAD"))
	for _, name := range []string{strings.TrimPrefix(ref, j.tracking("")), "main", "master"} {
		if name != "" && j.commitAt(j.tracking(name)) != "" {
			return name
		}
	}
	return ""
}

// fetch brings one remote branch up to date, and reports whether it could.
func (j *job) fetch(branch string) bool {
	if !j.ok() || j.Remote == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(j.ctx, 30*time.Second)
	defer cancel()
	aside := &job{Repo: j.Repo, ctx: ctx, scratch: j.scratch, settings: j.settings}
	g, remote := aside.network()
	ref := j.tracking(branch)
	if known := cmp.Or(j.commitAt(ref), j.commitAt("HEAD")); j.Confined && known != "" {
		g.run("update-ref", ref, known) // or the whole history would be sent
	}
	g.run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
		"--", remote, "+"+heads+branch+":"+ref)
	if j.Confined {
		aside.refs().run("update-ref", "--no-deref", ref, g.line("rev-parse", "--verify", ref))
	}
	return aside.ok()
}

// Pushed is a branch that the remote has.
type Pushed struct {
	Branch  string `json:"branch"`
	Head    string `json:"head"`
	Base    string `json:"base,omitempty"`    // the remote's default branch
	Already bool   `json:"already,omitempty"` // the remote had it before this call
	Project string `json:"project,omitempty"` // the repository's web page
	Link    string `json:"link,omitempty"`    // the page on which to open a request
	Tool    string `json:"tool,omitempty"`    // gh or glab, if one of them serves this host
}

// Push sends the branch, never by force. It refuses the remote's default branch.
func (r Repo) Push(ctx context.Context, branch string) (result Pushed, err error) {
	if r.Remote == "" {
		return result, noRemote
	}
	err = r.inRepo(ctx, func(j *job) {
		j.checkBranch(branch)
		result = Pushed{Branch: branch, Head: j.commitAt(heads + branch), Base: j.defaultBranch()}
		if result.Head == "" {
			j.fail(noBranch.With(branch))
		} else if branch == result.Base {
			j.fail(pushToDefault.With(branch))
		}
		g, remote := j.network()
		_, address := j.addresses()
		if j.Confined { // otherwise git runs it
			known := cmp.Or(j.commitAt(j.tracking(branch)), j.noID())
			line := strings.Join([]string{heads + branch, result.Head, heads + branch, known}, " ") + "\n"
			j.fail(j.hook("pre-push", line, nil, j.Remote, login.ReplaceAllString(address, "://")))
			j.guard()
		}
		out, said, code := g.exec("git", "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no",
			"--", remote, result.Head+":"+heads+branch)
		switch {
		case code != 0 && g.has(remote, branch, result.Head): // the answer was lost, or a push from before a kill got there first
		case strings.Contains(out, "\t[rejected]"):
			j.fail(diverged.With(branch))
		case code != 0:
			j.fail(failed.With("git push", brief(said+out)))
		}
		j.refs().run("update-ref", "--no-deref", j.tracking(branch), result.Head)
		result.Already = strings.Contains(out, "\n=\t")
		result.describe(address, said)
	})
	if err != nil {
		return Pushed{}, err
	}
	return result, nil
}

// has reports whether the remote says that its branch is at the commit.
func (g runner) has(remote, branch, commit string) bool {
	out, _, _ := g.exec("git", "ls-remote", "--", remote, heads+branch)
	return strings.Contains(out, commit+"\t"+heads+branch+"\n")
}

// Outgoing is what a checkout's branch has that the remote's default branch lacks.
type Outgoing struct {
	Branch      string     `json:"branch"`
	Commits     []Revision `json:"commits"` // the newest hundred
	Uncommitted []string   `json:"uncommitted,omitempty"`
}

// Outgoing refuses what [Repo.Push] would, as far as that can be told without the remote.
func (r Repo) Outgoing(ctx context.Context) (o Outgoing, err error) {
	if r.Remote == "" {
		return o, noRemote
	}
	err = r.inRepo(ctx, func(j *job) {
		head, base := j.commitAt("HEAD"), j.defaultBranch()
		if o.Branch = j.branch(); o.Branch == "" || head == "" {
			j.fail(notOnBranch)
		} else if o.Branch == base {
			j.fail(pushToDefault.With(base))
		}
		selection := []string{head}
		if base != "" {
			selection = append(selection, "^"+j.commitAt(j.tracking(base)))
		}
		if o.Commits = j.work().revisions(selection...); len(o.Commits) == 0 {
			j.fail(nothingToMerge.With(o.Branch, j.Remote+"/"+base))
		}
		o.Uncommitted = j.uncommitted(head)
	})
	return o, err
}

var (
	// hosted matches an address on another machine: scheme, host, port and path.
	hosted  = regexp.MustCompile(`^(?:([a-z+]+)://(?:[^/]*@)?([^/:]+)(:\d+)?/|(?:[^/@]*@)?([^/:]+):/?)(.*?)(?:\.git)?/?$`)
	offered = regexp.MustCompile(`(?m)^remote:\s+(https?://\S+(?:/pull|/merge_requests|/compare)\S*)`)
	request = regexp.MustCompile(`https?://\S+/(?:pull|merge_requests)/\d+|already exists.*!(\d+)`)
)

// describe works out the links from the remote's address and from what the remote said.
func (p *Pushed) describe(address, said string) {
	if match := offered.FindStringSubmatch(said); match != nil {
		p.Link = match[1]
	}
	match := hosted.FindStringSubmatch(address)
	if match == nil || strings.HasPrefix(address, "file:") {
		return
	}
	host := match[2] + match[4]
	if p.Project = "https://" + host + "/" + match[5]; strings.HasPrefix(match[1], "http") {
		p.Project = match[1] + "://" + host + match[3] + "/" + match[5]
	}
	switch {
	case strings.Contains(host, "gitlab") || strings.Contains(p.Link, "/merge_requests"):
		p.Tool = "glab"
		p.Link = p.Project + "/-/merge_requests/new?" + url.Values{"merge_request[source_branch]": {p.Branch}}.Encode()
	case strings.Contains(host, "github") || strings.Contains(p.Link, "/pull/new/"):
		p.Tool = "gh"
		p.Link = p.Project + "/compare/" + (&url.URL{Path: p.Branch}).EscapedPath() + "?expand=1"
	case p.Link == "":
		p.Link = p.Project
	}
}

// Request is a pull or merge request, or the page on which to open one.
type Request struct {
	URL    string      `json:"url"`
	Open   bool        `json:"open,omitempty"`   // URL is the request itself
	Reason *texts.Text `json:"reason,omitempty"` // why gh or glab, though installed, opened none
}

// OpenRequest opens a request with gh or glab, and otherwise returns the link.
// The server takes only one for a branch, so a repeat returns the first.
func (r Repo) OpenRequest(ctx context.Context, p Pushed, title, body string) (result Request, err error) {
	args := map[string][]string{
		"gh":   {"pr", "create", "--head=" + p.Branch, "--body=" + body},
		"glab": {"mr", "create", "--source-branch=" + p.Branch, "--description=" + body, "--yes"},
	}[p.Tool]
	result.URL = p.Link
	if _, err := exec.LookPath(p.Tool); args == nil || err != nil {
		return result, nil
	}
	err = r.do(ctx, r.Store, func(j *job) {
		// Both run git in their directory, so that is an empty repository and not the checkout.
		j.initialize(filepath.Join(j.scratch, ".git"), "")
		g := runner{job: j, dir: j.scratch, foreign: true}
		g.run("remote", "add", "--", "origin", p.Project)
		out, said, _ := g.exec(p.Tool, append(args, "--repo="+p.Project, "--title="+title)...)
		if match := request.FindStringSubmatch(out + said); match == nil {
			result.Reason = new(failed.With(p.Tool, brief(said)))
		} else if result.URL, result.Open = match[0], true; match[1] != "" {
			result.URL = p.Project + "/-/merge_requests/" + match[1]
		}
	})
	return result, err
}

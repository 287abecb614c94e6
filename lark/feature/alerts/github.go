package alerts

import (
	"cmp"
	"slices"
	"strings"

	"botmux/lark/card"
)

func (e *event) readGitHub(kind string) {
	p := e.payload
	action, repo := p.text("action"), p.text("repository.full_name")
	e.Kind, e.Color = kind, card.Blue
	e.add(labelRepository, repo)
	switch kind {
	case "ping":
		e.Title, e.Ping = "GitHub ping", true
	case "workflow_run", "workflow_job", "check_run", "check_suite":
		run := p.at(kind)
		outcome := run.text("conclusion", "status")
		e.run(run.text("name", "app.name"), outcome, slices.Contains([]string{"failure", "timed_out", "startup_failure"}, outcome) && action != "rerequested",
			run.text("head_branch", "check_suite.head_branch"), run.text("head_sha"), run.text("head_commit.message"))
		e.Repo, e.Text = run.text("head_repository.full_name"), run.text("output.summary")
		e.add(labelFailed, namesOf(run.all("steps"), "conclusion", "failure"))
		e.link(linkRun, run.text("html_url"))
	case "status":
		state := p.text("state")
		e.run(p.text("context"), state, state == "failure" || state == "error", p.text("branches.name"), p.text("sha"), p.text("commit.commit.message"))
		e.Text = p.text("description")
		e.link(linkRun, p.text("target_url"))
	case "pull_request_review", "pull_request_review_comment", "issue_comment":
		said, about := p.at("comment"), p.at("pull_request")
		switch kind {
		case "pull_request_review":
			said = p.at("review")
		case "issue_comment": // also on a pull request, but then without its branch
			about = p.at("issue")
		}
		e.Title, e.Text = e.say(titleComment.With("#"+about.text("number"), about.text("title"))), said.text("body")
		e.Branch, e.Repo = about.text("head.ref"), about.text("head.repo.full_name")
		// A review with no words of its own only wraps its comments, each of which is an event too.
		e.Routine = action == "edited" || action == "deleted" || action == "dismissed" || e.Text == "" && !strings.EqualFold(said.text("state"), "changes_requested")
		e.add(labelBranch, e.Branch)
		e.add(labelFile, strings.TrimSuffix(said.text("path")+":"+said.text("line", "original_line"), ":"))
		e.link(linkOpen, said.text("html_url"))
	default:
		subject := p.text("pull_request.title", "issue.title", "discussion.title", "release.name", "release.tag_name", "head_commit.message")
		e.Title = strings.TrimSuffix(strings.TrimSpace(kind+" "+action)+": "+firstLine(subject), ": ")
		e.Text = p.text("comment.body", "pull_request.body", "issue.body", "discussion.body", "release.body")
		e.add(labelBranch, strings.TrimPrefix(p.text("pull_request.head.ref", "ref"), "refs/heads/"))
		e.link(linkOpen, p.text("comment.html_url", "pull_request.html_url", "issue.html_url", "discussion.html_url", "release.html_url", "compare"))
	}
	e.add(labelBy, p.text("sender.login"))
	e.Repo = cmp.Or(e.Repo, repo)
	e.Fork = e.Repo != repo
	e.Body = encodeJSON(withoutAPILinks(p.value))
}

// namesOf lists the steps or jobs whose field has that value.
func namesOf(items []node, field, value string) string {
	var names []string
	for _, item := range items {
		if item.text(field) == value {
			names = append(names, item.text("name"))
		}
	}
	return strings.Join(names, ", ")
}

// withoutAPILinks drops the links by which GitHub describes its API for each repository and person.
// They are most of an event, and would be paid for in every turn.
func withoutAPILinks(value any) any {
	switch value := value.(type) {
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutAPILinks(item)
		}
		return kept
	case map[string]any:
		kept, describesAPI := map[string]any{}, value["events_url"] != nil
		for key, item := range value {
			if key != "_links" && (!describesAPI || key == "html_url" || !strings.HasSuffix(key, "_url")) {
				kept[key] = withoutAPILinks(item)
			}
		}
		return kept
	}
	return value
}

package alerts

import (
	"cmp"
	"strings"

	"botmux/lark/card"
)

func (e *event) readGitLab() {
	p := e.payload
	own, project := p.at("object_attributes"), p.text("project.path_with_namespace")
	e.Kind, e.Color, e.Repo = cmp.Or(p.text("object_kind", "event_name"), "gitlab"), card.Blue, project
	e.add(labelRepository, cmp.Or(project, p.text("project_name")))
	switch e.Kind {
	case "pipeline":
		status := own.text("status")
		e.run(cmp.Or(own.text("name"), "pipeline #"+own.text("id")), status, status == "failed",
			cmp.Or(p.text("merge_request.source_branch"), own.text("ref")), own.text("sha"), p.text("commit.title", "commit.message"))
		e.add(labelFailed, namesOf(p.all("builds"), "status", "failed"))
		e.link(linkRun, cmp.Or(own.text("url"), p.text("project.web_url")+"/-/pipelines/"+own.text("id")))
		delete(own.object(), "variables") // they may be secrets
	case "build":
		status := p.text("build_status")
		e.run(p.text("build_name"), status, status == "failed" && p.text("build_allow_failure") != "true", p.text("ref"), p.text("sha"), p.text("commit.message"))
		e.Text = p.text("build_failure_reason")
		e.link(linkRun, p.text("project.web_url", "repository.homepage")+"/-/jobs/"+p.text("build_id"))
	case "note":
		number := "#" + p.text("issue.iid", "commit.id", "snippet.id")
		if p.has("merge_request") {
			number = "!" + p.text("merge_request.iid")
		}
		e.Title = e.say(titleComment.With(card.Head(number, 9), p.text("merge_request.title", "issue.title", "commit.title", "snippet.title")))
		e.Text, e.Branch = own.text("note"), p.text("merge_request.source_branch")
		e.Routine = own.text("system") == "true" || own.text("action") == "update"
		e.add(labelBranch, e.Branch)
		e.add(labelFile, strings.TrimSuffix(own.text("position.new_path")+":"+own.text("position.new_line"), ":"))
		e.link(linkOpen, own.text("url"))
	default:
		subject := cmp.Or(own.text("title"), p.text("name", "commits.title"))
		e.Title, e.Text = strings.TrimSuffix(strings.TrimSpace(e.Kind+" "+own.text("action"))+": "+subject, ": "), own.text("description")
		e.add(labelBranch, strings.TrimPrefix(cmp.Or(own.text("source_branch"), p.text("ref")), "refs/heads/"))
		e.link(linkOpen, cmp.Or(own.text("url"), p.text("url", "project.web_url")))
	}
	e.add(labelBy, p.text("user.username", "user.name", "user_username"))
	if e.Fork = p.text("merge_request.source_project_id") != p.text("merge_request.target_project_id"); e.Fork {
		e.Repo = p.text("merge_request.source.path_with_namespace")
	}
	if p.text("object_attributes.tag", "tag") == "true" {
		e.Branch = ""
	}
	e.Body = encodeJSON(p.value)
}

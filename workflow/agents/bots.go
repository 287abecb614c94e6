package agents

import (
	"cmp"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/config"
	"botmux/workflow"
)

// Resolve implements run.Agents.
func (a *Agents) Resolve(name, dir string, node *workflow.Node) (workflow.Bot, error) {
	bot, found := a.Bot(name)
	if !found {
		return workflow.Bot{}, texts.WorkflowUnknownBot.With(node.Path()+".bot", name)
	}
	adapter, err := a.Adapter(bot.CLI)
	if err != nil {
		return workflow.Bot{}, err
	}
	if err := Check(node, adapter.Traits()); err != nil {
		return workflow.Bot{}, err
	}
	dir = cmp.Or(dir, bot.DefaultWorkingDir, bot.WorkingDir)
	dir = cmp.Or(a.Home.ReadPath(node.WorkingDir, dir), dir)
	// A node's own directory may be made by a node before it.
	if !config.IsDir(dir) && len(node.Depends) == 0 && node.InLoop == "" {
		return workflow.Bot{}, texts.WorkflowNoDir.With(node.Path(), dir)
	}
	return workflow.Bot{App: bot.AppID, CLI: bot.CLI, Dir: dir, Model: cmp.Or(node.Model, bot.Model)}, nil
}

// Check refuses a node that asks for what its CLI would silently leave out.
func Check(node *workflow.Node, cli adapters.Traits) error {
	switch {
	case len(node.AllowTools)+len(node.DenyTools) > 0 && !cli.ToolPolicy:
		return texts.WorkflowCannotApply.With(node.Path()+".toolPolicy", cli.Name)
	case node.Effort != "" && !cli.Effort:
		return texts.WorkflowCannotApply.With(node.Path()+".modelOverrides.reasoningEffort", cli.Name)
	}
	return nil
}

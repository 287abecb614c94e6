package declared

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/agentfile"
	"botmux/store/jsonfile"
)

// defaults are where the user's settings have the model and the effort, for a CLI whose conversations remember theirs.
type defaults struct {
	File   string  `json:"file"`
	Model  []field `json:"model"` // joined by slashes
	Effort field   `json:"effort"`
	// ModelVar goes before the file, and UsualEffort after it.
	ModelVar    string `json:"modelVar"`
	UsualEffort string `json:"usualEffort"`
}

// fill returns args with the mark replaced, or nothing if there is no value.
func fill(args []string, mark, value string) (filled []string) {
	for _, arg := range args {
		if value != "" {
			filled = append(filled, strings.ReplaceAll(arg, mark, value))
		}
	}
	return filled
}

func (a *adapter) Launch(spec adapters.LaunchSpec) (adapters.Launch, error) {
	launch, choose := adapters.Launch{Env: map[string]string{}, Conversation: spec.Conversation}, a.ResumeArgs
	switch {
	case spec.Conversation != "" && len(a.ResumeArgs) == 0:
		return adapters.Launch{}, adapters.ErrNoConversation
	case spec.Conversation == "" && len(a.NewArgs) > 0:
		launch.Conversation, choose = uuid.NewString(), a.NewArgs
	}
	if spec.Effort != "" && !slices.Contains(a.Efforts, spec.Effort) {
		launch.Warn(texts.EffortIgnored.With(a.Name, spec.Effort))
		spec.Effort = ""
	}
	if spec.Model != "" && len(a.ModelArgs) == 0 {
		launch.Warn(texts.ModelIgnored.With(a.Name, spec.Model))
	}
	resets := spec.Reset && spec.Conversation != ""
	if resets && a.Defaults.File != "" {
		if a.applyDefaults(&spec); spec.Model == "" {
			launch.Warn(texts.ModelKept.With(a.Name))
		}
	}
	// Asking is asked for outright, or else a mode that the user has saved could skip approvals.
	permissions := a.BypassArgs
	if !spec.Bypass {
		permissions, launch.Commands = a.ModeArgs[cmp.Or(spec.Mode, adapters.ModeAsk)], a.AskCommands
	} else if resets {
		permissions = slices.Concat(a.ResetArgs, permissions)
	}
	if spec.Confined() {
		a.unlock(spec.Env["HOME"])
	}
	files := filepath.Join(spec.RunDir, "files")
	launch.Args = slices.Concat(fill(a.Args, filesMark, files),
		fill(choose, conversationMark, launch.Conversation),
		spec.Carried, // from Fork
		fill(a.ModelArgs, modelMark, spec.Model),
		fill(a.EffortArgs, effortMark, spec.Effort),
		fill(a.AttachmentsArgs, attachmentsMark, spec.Attachments),
		fill(a.InstructionsArgs, instructionsMark, spec.Instructions),
		fill(permissions, filesMark, files))
	for name, value := range a.Env {
		launch.Env[name] = strings.NewReplacer(filesMark, files, inheritedMark, spec.Env[name]).Replace(value)
	}
	for name, lines := range a.Files {
		content := strings.ReplaceAll(strings.Join(lines, "\n"), instructionsMark, spec.Instructions)
		if err := agentfile.Write(filepath.Join(files, name), strings.NewReader(content+"\n")); err != nil {
			return adapters.Launch{}, err
		}
	}
	return launch, nil
}

// applyDefaults names the user's own model and effort where the topic has chosen none.
func (a *adapter) applyDefaults(spec *adapters.LaunchSpec) {
	var settings any
	content, _ := agentfile.ReadFile(a.HomeVars.expand(a.Defaults.File, spec.Env)) // without it, there are none
	if file, err := jsonfile.Parse(content); err == nil {
		_ = json.Unmarshal(file.Raw, &settings) // it has been parsed once
	}
	var model []string
	for _, part := range a.Defaults.Model {
		model = append(model, part.text(settings))
	}
	if slices.Contains(model, "") {
		model = nil
	}
	spec.Model = cmp.Or(spec.Model, spec.Env[a.Defaults.ModelVar], strings.Join(model, "/"))
	if usual := cmp.Or(a.Defaults.Effort.text(settings), a.Defaults.UsualEffort); slices.Contains(a.Efforts, usual) {
		spec.Effort = cmp.Or(spec.Effort, usual)
	}
}

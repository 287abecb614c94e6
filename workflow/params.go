package workflow

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"botmux/assets/texts"
)

// An Argument is a parameter's value as a person gave it.
type Argument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// JSON means that Value is JSON. Otherwise it is text, read as the declared type.
	JSON bool `json:"json,omitempty"`
}

// ParseArgument reads name=value.
func ParseArgument(word string, isJSON bool) (Argument, error) {
	name, value, found := strings.Cut(word, "=")
	if !found || name == "" {
		return Argument{}, texts.WorkflowNotAnArgument.With(word)
	}
	return Argument{Name: name, Value: value, JSON: isJSON}, nil
}

// Bind returns a run's parameters as a JSON object. Its error is a texts.Text that names every mistake.
func (d *Definition) Bind(args []Argument) (json.RawMessage, error) {
	var mistakes []texts.Text
	values := map[string]any{}
	for _, arg := range args {
		_, repeated := values[arg.Name]
		switch want, declared := d.paramTypes[arg.Name]; {
		case !declared:
			mistakes = append(mistakes, texts.WorkflowUnknownParam.With(arg.Name))
		case repeated:
			mistakes = append(mistakes, texts.WorkflowRepeatedParam.With(arg.Name))
		default:
			values[arg.Name] = arg.read(want)
			if typeOf(values[arg.Name]) != want {
				mistakes = append(mistakes, texts.WorkflowParamType.With(arg.Name, texts.WorkflowType(want), arg.Value))
			}
		}
	}
	for _, param := range d.Params {
		switch _, given := values[param.Name]; {
		case given:
		case param.Default != nil:
			values[param.Name] = param.Default
		case param.Required:
			mistakes = append(mistakes, texts.WorkflowMissingParam.With(param.Name))
		}
	}
	if len(mistakes) > 0 {
		takes := texts.WorkflowTakesNothing.With(d.ID)
		if len(d.Params) > 0 {
			takes = texts.WorkflowTakes.With(d.ID, strings.Join(slices.Sorted(maps.Keys(d.paramTypes)), ", "))
		}
		return nil, texts.WorkflowLines(append(mistakes, takes))
	}
	return Encode(values), nil
}

// read returns nil for a value that cannot be of the wanted type.
func (a Argument) read(want string) any {
	word := strings.ToLower(strings.TrimSpace(a.Value))
	switch {
	case a.JSON || want == "object" || want == "array":
		if json.Valid([]byte(a.Value)) {
			return decode([]byte(a.Value))
		}
	case want == "string":
		return a.Value
	case want == "number":
		if n, err := strconv.ParseFloat(word, 64); err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) {
			if json.Valid([]byte(word)) {
				return json.Number(word)
			}
			return decode(Encode(n))
		}
	case slices.Contains([]string{"true", "1", "yes", "y"}, word):
		return true
	case slices.Contains([]string{"false", "0", "no", "n"}, word):
		return false
	}
	return nil
}

package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"botmux/store/jsonfile"
)

// Variables are environment variables. In a file, a value may also be a number or a boolean.
type Variables map[string]string

// decoder fills a struct from a file. Unlike encoding/json it matches keys
// exactly, trims texts, knows each fault's line and goes on after one. A string
// field may list its values in a `oneof` tag.
type decoder struct {
	// unknown hears of a key that has no field, and of the keys that have one.
	unknown func(member jsonfile.Value, known []string)
	errs    []error
}

func (d *decoder) err() error {
	if len(d.errs) == 0 {
		return nil
	}
	return d.errs[0]
}

func (d *decoder) decode(name string, value jsonfile.Value, into reflect.Value) {
	if string(value.Raw) == "null" {
		return
	}
	var want string
	switch target := into.Addr().Interface().(type) {
	case *json.RawMessage:
		*target = value.Raw
	case *Variables:
		want = d.variables(value, target)
	default:
		want = d.byKind(name, value, into)
	}
	if want != "" {
		d.errs = append(d.errs, value.Errorf("%s must be %s", name, want))
	}
}

// byKind returns what the value should have been, or "" if it fits.
func (d *decoder) byKind(name string, value jsonfile.Value, into reflect.Value) string {
	switch into.Kind() {
	case reflect.Struct, reflect.Map:
		if !value.IsObject() {
			return "an object: { ... }"
		}
		d.members(value, into)
	case reflect.Slice:
		items := value.Children
		if !value.IsArray() {
			items = []jsonfile.Value{value}
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode("each entry of "+name, item, into.Index(i))
		}
	default:
		return scalar(value, into)
	}
	return ""
}

func scalar(value jsonfile.Value, into reflect.Value) string {
	failed := json.Unmarshal(value.Raw, into.Addr().Interface()) != nil
	switch kind := into.Kind(); {
	case kind == reflect.Bool && failed:
		return "true or false, without quotes"
	case into.CanInt() && (failed || into.Int() < 0), into.CanUint() && failed:
		return "a whole number, 0 or more, without quotes"
	case into.CanFloat() && (failed || into.Float() < 0):
		return "a number, 0 or more, without quotes"
	case failed:
		return `a text in "double quotes"`
	case kind == reflect.String:
		into.SetString(trim(into.String()))
	}
	return ""
}

func (d *decoder) members(object jsonfile.Value, into reflect.Value) {
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
		for _, member := range object.Children {
			entry := reflect.New(into.Type().Elem()).Elem()
			d.decode(fmt.Sprintf("%q", member.Key), member, entry)
			into.SetMapIndex(reflect.ValueOf(trim(member.Key)), entry)
		}
		return
	}
	fields := fieldsOf(into.Type())
	for _, member := range object.Children {
		field, known := fields[trim(member.Key)]
		if !known {
			d.unknown(member, slices.Sorted(maps.Keys(fields)))
			continue
		}
		target := into.FieldByIndex(field.Index)
		d.decode(fmt.Sprintf("%q", member.Key), member, target)
		if choices := strings.Fields(field.Tag.Get("oneof")); len(choices) > 0 && target.String() != "" {
			target.SetString(strings.ToLower(target.String()))
			if !slices.Contains(choices, target.String()) {
				d.errs = append(d.errs, member.Errorf("%q must be one of: %s", member.Key, strings.Join(choices, ", ")))
			}
		}
	}
}

func (d *decoder) variables(object jsonfile.Value, into *Variables) string {
	if !object.IsObject() {
		return `an object: {"NAME": "value"}`
	}
	*into = Variables{}
	for _, member := range object.Children {
		name, text := trim(member.Key), string(member.Raw)
		if text == "null" {
			continue
		}
		if text[0] == '"' {
			_ = json.Unmarshal(member.Raw, &text) // it has been parsed once already
		}
		if member.IsObject() || member.IsArray() || name == "" || strings.Contains(name, "=") || strings.Contains(name+text, "\x00") {
			d.errs = append(d.errs, member.Errorf("%q is not a variable with a text, a number or a boolean as its value", member.Key))
		}
		(*into)[name] = text
	}
	return ""
}

func fieldsOf(structure reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range structure.Fields() {
		if key := field.Tag.Get("json"); key != "-" && key != "" {
			fields[key] = field
		}
	}
	return fields
}

// trim also drops the invisible characters that come along when an id is copied from a web page.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || Invisible(r) })
}

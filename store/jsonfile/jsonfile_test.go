package jsonfile_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"botmux/store/jsonfile"
)

const clean = `{
  "name": "机器人 // not a comment, ]",
  "list": [1, 2.50, {"quote": "\"#\\"}]
}`

func encode(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := as.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func compact(t *testing.T, raw []byte) string {
	t.Helper()
	var out bytes.Buffer
	if err := json.Compact(&out, raw); err != nil {
		t.Fatalf("%v in %s", err, raw)
	}
	return out.String()
}

func TestSavedFormsReadLikeTheCleanFile(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":              clean,
		"byte order mark":    "\ufeff" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 LE":          encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
		"UTF-16 BE":          encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
		"UTF-16 without BOM": encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), clean),
		"comments":           strings.NewReplacer("{\n", "{ // \"first\"\n", `"list"`, `/* [ */ "list"`).Replace(clean) + " # end",
		"trailing commas":    strings.NewReplacer("}]", ",}, ], // last").Replace(clean),
		"pasted from a page": strings.ReplaceAll(clean, "\n  ", "\n\u00a0\u3000\u200b"),
	} {
		t.Run(name, func(t *testing.T) {
			value, err := jsonfile.Parse([]byte(saved))
			if err != nil {
				t.Fatal(err)
			}
			if got, want := compact(t, value.Raw), compact(t, []byte(clean)); got != want {
				t.Errorf("read %s, want %s", got, want)
			}
			if list, _ := value.Member("list"); list.Line != 3 || len(list.Children) != 3 || string(list.Children[1].Raw) != "2.50" {
				t.Errorf("list = %+v, want three items at line 3", list)
			}
		})
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                   "line 1: the file is empty",
		"{\n\"a\": 1\n\"b\": 2}":                "line 3: a comma",
		"{\n\"a\": 1，\n\"b\": 2}":               "line 2: ， is full-width",
		"{\n\n“a”: 1}":                          "line 3: “ is not a JSON quote",
		"{'a': 1}":                              "line 1: ' is not a JSON quote",
		"{\na: 1}":                              "line 2: expected a key",
		"{\"a\" 1}":                             "line 1: a colon is missing",
		"{\n\"a\": \"open,\n\"b\": 2}":          `line 2: a closing " is missing`,
		`{"dir": "C:\Users"}`:                   "line 1: a backslash",
		"[\n{\"a\": 1}\n\n":                     "line 2: the file ends too early",
		"{}\n{}":                                "line 2: there is more after the end",
		"[1,\n,2]":                              "line 2: unexpected ','",
		"```json\n[]\n```":                      "line 1: a Markdown fence",
		"[,]":                                   "line 1: unexpected ','",
		"{\"a\": True}":                         "line 1: unexpected 'T'",
		"{\"a\": 1,\n/* x */\n\"a\": 2}":        `line 3: "a" is already set at line 1`,
		"[\n/* open ]":                          "line 2: this /* comment has no closing",
		strings.Repeat("[", 65):                 "limit of 64",
		`"` + strings.Repeat("x", 1<<20):        "limit of 1 MB",
		encode(t, simplifiedchinese.GBK, clean): "line 2: this is neither UTF-8 nor UTF-16",
	} {
		if _, err := jsonfile.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.40q) = %v, want %q", text, err, want)
		}
	}
	if _, err := jsonfile.Parse([]byte(strings.Repeat("[", 64) + strings.Repeat("]", 64))); err != nil {
		t.Errorf("at the depth limit: %v", err)
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"allowedUsers", "workingDir", "workingDirs", "lang", "name"}
	for typed, want := range map[string]string{
		"allowedUser": "allowedUsers", "allowed_users": "allowedUsers", "WORKINGDIR": "workingDir",
		"workDir": "", "wrokingDirs": "workingDirs", "nmae": "name", "comment": "", "": "",
	} {
		if got := jsonfile.Suggest(typed, known); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", typed, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{clean, "[1,/**/]", "\xff\xfe[\x00]\x00", `"\`, "{\"a\":1,}#"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := jsonfile.Parse(data)
		if err != nil {
			return
		}
		for _, child := range value.Children {
			compact(t, child.Raw)
		}
		if got := compact(t, value.Raw); json.Valid(data) && got != compact(t, data) {
			t.Errorf("standard JSON %q was read as %q", data, got)
		}
	})
}

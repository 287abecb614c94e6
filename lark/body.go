package lark

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"botmux/assets/texts"
)

// Body is a message as plain text.
type Body struct {
	// Text has mentions as @Name, code in fences, links with their targets, and a
	// numbered placeholder where each of Resources stood.
	Text      string
	Resources []Resource
	Mentions  []Person // everybody it names, once each, in order
	Leading   []Person // those of Mentions that Text begins with
	Words     string   // Text without the Leading mentions
	Wordless  bool     // it has Resources, and says nothing else
}

// Names reports whether the message mentions any of ids.
func (b Body) Names(ids ...string) bool {
	return slices.ContainsFunc(b.Mentions, func(p Person) bool { return slices.Contains(ids, p.ID) })
}

// Body flattens what the message itself holds. For a merged forward or a card, [Client.Read] finds more.
func (m Message) Body(lang texts.Lang) Body {
	f := &flattener{lang: lang}
	f.message(m)
	return f.body()
}

// flattener writes one or more messages as text, numbering their resources as it goes.
type flattener struct {
	lang          texts.Lang
	text          strings.Builder
	said          bool // something besides resources and spaces was written
	resources     []Resource
	images, files int

	mentioned []Person
	named     map[string]bool
	leading   []Person
	wordsFrom int  // in text, just past the last leading mention
	inWords   bool // something other than mentions and spaces was written

	mentions map[string]Person // of the message being written, by placeholder
	holder   string            // its id, if it is inside a forward
}

func (f *flattener) body() Body {
	text := f.text.String()
	return Body{
		Text: strings.TrimRight(strings.TrimLeft(text, "\n"), " \n"), Words: strings.TrimSpace(text[f.wordsFrom:]),
		Resources: f.resources, Mentions: f.mentioned, Leading: f.leading, Wordless: len(f.resources) > 0 && !f.said,
	}
}

func (f *flattener) write(text string) {
	if strings.TrimSpace(text) != "" {
		f.inWords, f.said = true, true
	}
	f.text.WriteString(text)
}

func (f *flattener) placeholder(text texts.Text) {
	f.inWords = true
	f.text.WriteString("[" + text.In(f.lang) + "]")
}

// endLine makes sure that what follows starts a line.
func (f *flattener) endLine() {
	if text := f.text.String(); text != "" && !strings.HasSuffix(text, "\n") {
		f.write("\n")
	}
}

func (f *flattener) note(text texts.Text) { f.write("[" + text.In(f.lang) + "]") }

func (f *flattener) mention(who Person) {
	f.text.WriteString("@" + cmp.Or(who.Name, who.ID))
	if !f.inWords {
		f.leading, f.wordsFrom = append(f.leading, who), f.text.Len()
	}
	f.remember(who)
}

// remember leaves out mentions inside a forward, which address nobody here.
func (f *flattener) remember(who Person) {
	if who.ID == "" || f.holder != "" || f.named[who.ID] {
		return
	}
	if f.named == nil {
		f.named = map[string]bool{}
	}
	f.named[who.ID], f.mentioned = true, append(f.mentioned, who)
}

func (f *flattener) image(key string) {
	if key == "" {
		return
	}
	f.images++
	f.resources = append(f.resources, Resource{Type: Image, Key: key, Message: f.holder})
	f.placeholder(texts.BodyImage.With(f.images))
}

func (f *flattener) file(key, name string) {
	if key == "" {
		return
	}
	f.files++
	f.resources = append(f.resources, Resource{Type: File, Key: key, Name: name, Message: f.holder})
	f.placeholder(texts.BodyFile.With(f.files, name))
}

// words writes text with its mention placeholders filled in.
func (f *flattener) words(text string) {
	const placeholder = "@_user_"
	for {
		before, after, found := strings.Cut(text, placeholder)
		f.write(strings.ReplaceAll(before, "@_all", "@all"))
		if !found {
			return
		}
		text = strings.TrimLeft(after, "0123456789")
		key := placeholder + after[:len(after)-len(text)]
		if who, ok := f.mentions[key]; ok {
			f.mention(who)
		} else {
			f.write(key)
		}
	}
}

// attachment is the content of the types that are one file or one fact.
type attachment struct {
	Text     string `json:"text"`
	Image    string `json:"image_key"`
	File     string `json:"file_key"`
	Name     string `json:"file_name"`
	IsFolder bool   `json:"is_folder"`
}

func (f *flattener) attachment(a attachment, fallbackName string) {
	if a.IsFolder {
		f.note(texts.BodyFolder.With(a.Name))
		return
	}
	f.file(a.File, cmp.Or(a.Name, fallbackName))
}

func (f *flattener) message(m Message) {
	f.mentions = make(map[string]Person, len(m.Mentions))
	for _, at := range m.Mentions {
		f.mentions[at.Key] = at.Person
	}
	start := f.text.Len()
	if m.Deleted {
		f.note(texts.BodyRecalled)
	} else {
		f.content(m.Type, []byte(m.Content))
	}
	if strings.TrimSpace(f.text.String()[start:]) == "" {
		f.note(texts.BodyUnreadable.With(m.Type))
	}
	for _, at := range m.Mentions {
		f.remember(at.Person)
	}
}

func (f *flattener) content(kind string, content []byte) {
	switch kind {
	case "post":
		f.post(content)
		return
	case "interactive":
		f.card(content)
		return
	case "merge_forward":
		f.note(texts.BodyForward)
		return
	}
	var a attachment
	if json.Unmarshal(content, &a) != nil && kind == "text" {
		a.Text = string(content)
	}
	switch kind {
	case "text":
		f.words(a.Text)
	case "image":
		f.image(a.Image)
	case "file", "folder":
		a.IsFolder = kind == "folder"
		f.attachment(a, "file")
	case "audio":
		f.attachment(a, "audio.opus")
	case "media":
		f.attachment(a, "video.mp4")
	case "sticker":
		f.note(texts.BodySticker)
	default:
		f.other(kind, content)
	}
}

// other shows a location, a shared chat, a vote and the like as the little JSON that they are.
func (f *flattener) other(kind string, content []byte) {
	const longest = 2000
	var fields map[string]json.RawMessage
	if len(content) <= longest && json.Unmarshal(content, &fields) == nil && len(fields) > 0 && kind != "nonsupport" {
		f.write(fmt.Sprintf("[%s: %s]", kind, content))
	}
}

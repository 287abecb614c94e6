package sim

import (
	"slices"
	"strconv"
	"strings"
)

// Content makes the body of a [Draft].
type Content func(*Server) Body

// Resource is an image or a file.
type Resource struct {
	Key  string
	Name string // empty for an image
	Data []byte
	// Size, if larger than Data, pads a download with zeros: a huge file at no cost.
	Size int64

	owner    *App
	fileType string
}

// NewImage returns an image to attach to a draft.
func NewImage(data []byte) *Resource { return &Resource{Key: newID("img_v3_"), Data: data} }

// NewFile returns a file to attach to a draft.
func NewFile(name string, data []byte) *Resource {
	return &Resource{Key: newID("file_v3_"), Name: name, Data: data}
}

// IsImage tells an image from a file.
func (r *Resource) IsImage() bool { return strings.HasPrefix(r.Key, "img_") }

// Text is a text message, in which "@Name" mentions the account of that name.
func Text(text string) Content {
	return func(s *Server) Body {
		body := Body{Type: "text", Text: text}
		var stored strings.Builder
		for _, node := range s.splitMentions(text, &body) {
			stored.WriteString(field[string](node, "text") + field[string](node, "user_id"))
		}
		body.Content = encode(object{"text": stored.String()})
		return body
	}
}

// Attachment is a bare image or file message.
func Attachment(r *Resource) Content {
	if r.IsImage() {
		return Raw("image", encode(object{"image_key": r.Key}), r)
	}
	return Raw("file", encode(object{"file_key": r.Key, "file_name": r.Name}), r)
}

// Captioned is text with attachments, which arrives as a post: the images among
// its lines, the files in a list beside them.
func Captioned(text string, attachments ...*Resource) Content {
	return func(s *Server) Body {
		body := Body{Type: "post", Text: text, Resources: attachments}
		var lines [][]object
		for line := range strings.SplitSeq(text, "\n") {
			lines = append(lines, s.splitMentions(line, &body))
		}
		post := object{"title": ""}
		for _, r := range attachments {
			if r.IsImage() {
				lines = append(lines, []object{{"tag": "img", "image_key": r.Key}})
			} else {
				post["files"] = append(field[[]object](post, "files"), object{"file_key": r.Key, "file_name": r.Name, "is_folder": false})
			}
		}
		post["content"] = lines
		body.Content = encode(post)
		return body
	}
}

// Forward is a merged forward of messages, which may be forwards themselves.
func Forward(messages ...Message) Content {
	const notice = "Merged and Forwarded Message"
	return func(*Server) Body {
		return Body{Type: "merge_forward", Content: notice, Text: notice, Forwarded: messages}
	}
}

// Raw is any other message, stored unchecked: rich text, another app's card, a sticker, broken JSON.
func Raw(msgType, content string, resources ...*Resource) Content {
	return func(*Server) Body { return Body{Type: msgType, Content: content, Resources: resources} }
}

// Mentioning adds mentions to [Raw] content, which names them @_user_1, @_user_2 and so on.
func (c Content) Mentioning(members ...Member) Content {
	return func(s *Server) Body {
		body := c(s)
		for _, member := range members {
			body.mention(member.account())
		}
		return body
	}
}

// mention records a mention and returns its placeholder.
func (b *Body) mention(a *Account) string {
	b.Mentions = union(b.Mentions, []*Account{a})
	return placeholder(slices.Index(b.Mentions, a))
}

func placeholder(index int) string { return "@_user_" + strconv.Itoa(index+1) }

// splitMentions cuts text into a post's text and at nodes.
func (s *Server) splitMentions(text string, body *Body) []object {
	nodes := []object{}
	start := 0
	flush := func(end int) {
		if end > start {
			nodes = append(nodes, object{"tag": "text", "text": text[start:end], "style": []string{}})
		}
	}
	for i := 0; i < len(text); i++ {
		if text[i] != '@' {
			continue
		}
		if a := s.longestName(text[i+1:]); a != nil {
			flush(i)
			nodes = append(nodes, object{"tag": "at", "user_id": body.mention(a), "user_name": a.Name})
			i += len(a.Name)
			start = i + 1
		}
	}
	flush(len(text))
	return nodes
}

// longestName returns the account whose name text starts with.
func (s *Server) longestName(text string) *Account {
	var best *Account
	for _, a := range s.accounts {
		if strings.HasPrefix(text, a.Name) && (best == nil || len(a.Name) > len(best.Name)) {
			best = a
		}
	}
	return best
}

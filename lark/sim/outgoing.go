package sim

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"sync"
)

const (
	maxTextBytes = 150 << 10
	maxRichBytes = 30 << 10
)

var (
	textMention = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<at user_id="([^"]*)">[^<]*</at>`)
	})
	personalData = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}|\b1[3-9]\d{9}\b`)
	})
)

// readBody checks what a bot sends, and returns it as readers will get it.
func (s *Server) readBody(app *App, msgType, content string) (Body, *Error) {
	body := Body{Type: msgType, Content: content}
	limit := maxRichBytes
	if msgType == "text" {
		limit = maxTextBytes
	}
	if len(content) > limit {
		return body, refuse(codeTooLarge, "The length of the message content reaches its limit.")
	}
	var parsed object
	if json.Unmarshal([]byte(content), &parsed) != nil || parsed == nil {
		if msgType == "interactive" {
			return body, refuseCard(200621, "parse card json err")
		}
		return body, refuse(codeBadContent, "content is not a string in json format")
	}
	var err *Error
	switch msgType {
	case "text":
		err = s.readText(app, parsed, &body)
	case "post":
		err = s.readPost(app, parsed, &body)
	case "interactive":
		err = s.readCard(app, parsed, &body)
	case "image", "file", "media", "audio":
		err = s.readAttachment(app, parsed, &body)
	default:
		err = s.mistake("msg_type %q", msgType)
	}
	if err == nil && s.rules.Audit && personalData().MatchString(body.Text) {
		err = refuse(230028, "The messages do NOT pass the audit, ext=contain sensitive data: EMAIL_ADDRESS or PHONE_NUMBER")
	}
	return body, err
}

func (s *Server) readText(app *App, parsed object, body *Body) *Error {
	text := field[string](parsed, "text")
	if strings.TrimSpace(text) == "" {
		return refuse(codeBadContent, "invalid message content: text is empty")
	}
	stored, err := s.resolveMentions(app, text, body)
	body.Content = encode(object{"text": stored})
	return err
}

// resolveMentions adds text to the body's readable text, and returns it with
// placeholders for its at tags.
func (s *Server) resolveMentions(app *App, text string, body *Body) (string, *Error) {
	var stored strings.Builder
	end := 0
	for _, at := range textMention().FindAllStringSubmatchIndex(text, -1) {
		key, name, err := s.mentionByID(app, text[at[2]:at[3]], body)
		if err != nil {
			return "", err
		}
		stored.WriteString(text[end:at[0]] + key)
		body.Text += text[end:at[0]] + "@" + name
		end = at[1]
	}
	body.Text += text[end:]
	return stored.String() + text[end:], nil
}

func (s *Server) mentionByID(app *App, openID string, body *Body) (key, name string, err *Error) {
	if openID == "all" {
		return "@_all", "all", nil
	}
	a, err := s.lookUp(app, "open_id", openID)
	if err != nil {
		return "", "", err
	}
	return body.mention(a), a.Name, nil
}

func (s *Server) readPost(app *App, parsed object, body *Body) *Error {
	post := field[object](parsed, "zh_cn")
	if post == nil {
		post = field[object](parsed, "en_us")
	}
	lines := field[[]any](post, "content")
	if len(lines) == 0 {
		return refuse(codeBadContent, "invalid message content: a post needs content under a locale key")
	}
	title := field[string](post, "title")
	body.Text = title
	flat := make([][]object, len(lines))
	for i, line := range lines {
		nodes, ok := line.([]any)
		if !ok {
			return refuse(codeBadContent, "invalid message content: a post's line is not an array")
		}
		if body.Text != "" {
			body.Text += "\n"
		}
		for _, node := range nodes {
			if err := s.readPostNode(app, field[object](node), body); err != nil {
				return err
			}
			plain := maps.Clone(field[object](node))
			if plain["tag"] == "md" {
				plain["tag"] = "text"
			}
			flat[i] = append(flat[i], plain)
		}
	}
	body.Content = encode(object{"title": title, "content": flat, "content_v2": lines})
	return nil
}

func (s *Server) readPostNode(app *App, node object, body *Body) (err *Error) {
	text := field[string](node, "text")
	switch tag := field[string](node, "tag"); tag {
	case "text", "code_block", "hr", "emotion":
		body.Text += text
	case "md":
		for _, link := range scanMarkdown(text).links {
			if !isWebLink(link) {
				return refuse(codeBadContent, "invalid message content: invalid href %q", link)
			}
		}
		node["text"], err = s.resolveMentions(app, text, body)
	case "a":
		if !isWebLink(field[string](node, "href")) {
			return refuse(codeBadContent, "invalid message content: invalid href %q", node["href"])
		}
		body.Text += text
	case "at":
		var name string
		node["user_id"], name, err = s.mentionByID(app, field[string](node, "user_id"), body)
		node["user_name"] = name
		body.Text += "@" + name
	case "img":
		if !s.attach(app, field[string](node, "image_key"), true, body) {
			return refuse(codeBadContent, "invalid message content: invalid image_key")
		}
	default:
		return s.mistake("post tag %q", tag)
	}
	return err
}

func (s *Server) readAttachment(app *App, parsed object, body *Body) *Error {
	image := body.Type == "image"
	keyName := "file_key"
	if image {
		keyName = "image_key"
	}
	if !s.attach(app, field[string](parsed, keyName), image, body) {
		return refuse(codeBadContent, "invalid message content: invalid %s", keyName)
	}
	if image {
		return nil
	}
	file := body.Resources[0]
	if (file.fileType == "mp4") != (body.Type == "media") || (file.fileType == "opus") != (body.Type == "audio") {
		return refuse(230055, "The type of file upload does not match the type of message being sent.")
	}
	body.Content, body.Text = encode(object{"file_key": file.Key, "file_name": file.Name}), file.Name
	return nil
}

// attach adds one of app's uploads to body, if it has one of that key and kind.
func (s *Server) attach(app *App, key string, image bool, body *Body) bool {
	r := s.uploads[key]
	if r == nil || r.owner != app || r.IsImage() != image {
		return false
	}
	body.Resources = append(body.Resources, r)
	return true
}

func isWebLink(link string) bool {
	return strings.HasPrefix(link, "http://") || strings.HasPrefix(link, "https://")
}

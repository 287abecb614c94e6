package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/sim"
)

const maxUpload = 100 << 20

type (
	actRequest struct {
		As      string         `json:"as"`
		Message string         `json:"message"`
		Control sim.Control    `json:"control"`
		Input   string         `json:"input"`
		Form    map[string]any `json:"form"`
	}
	recallRequest struct {
		Message string `json:"message"`
	}
	langRequest struct {
		Lang texts.Lang `json:"lang"`
	}
)

// routes are what the chat page calls.
func (d *demo) routes() http.Handler {
	mux := control.NewMux(slog.New(slog.DiscardHandler))
	mux.Handle("GET /events", func(w http.ResponseWriter, r *http.Request) error {
		control.Stream(w, r, d.stream)
		return nil
	})
	mux.Handle("POST /api/say", d.say)
	mux.Handle("GET /files/{message}/{key}", d.download)
	mux.Handle("GET /dashboard", d.openDashboard)
	mux.Add(api.Route[actRequest, sim.Toast]("POST /api/act").Handler(d.act))
	mux.Add(api.Route[alertRequest, alertPlace]("POST /api/alert").Handler(d.alert))
	mux.Add(api.Route[recallRequest, api.None]("POST /api/recall").Handler(func(_ context.Context, r recallRequest) (api.None, error) {
		return api.None{}, plainly(d.tenant.Recall(r.Message))
	}))
	mux.Add(api.Route[langRequest, api.None]("POST /api/lang").Handler(func(_ context.Context, r langRequest) (api.None, error) {
		return api.None{}, d.configure(r.Lang)
	}))
	mux.Add(api.Route[api.None, api.None]("POST /api/crash").Handler(func(context.Context, api.None) (api.None, error) {
		d.daemon.crash()
		return api.None{}, nil
	}))
	return mux
}

// stream sends the world whenever it changes, with the messages that changed.
func (d *demo) stream(ctx context.Context, send func(name string, data any)) {
	var sentWorld []byte
	for revision := 0; ; {
		changed := d.tenant.Changed()
		lang, langChanged := d.language()
		since, messages := revision, []messageView{}
		for _, m := range d.tenant.Messages(func(m sim.Message) bool { return m.Revision > since }) {
			messages, revision = append(messages, d.tenant.messageView(m)), max(revision, m.Revision)
		}
		world, _ := json.Marshal(worldView{ // plain data always encodes
			Lang: lang, CLI: d.cli.Name, Mode: d.mode, Ideas: d.ideaViews(lang),
			Accounts: d.tenant.accountViews(), Chats: d.tenant.chatViews(),
		})
		if len(messages) > 0 || !bytes.Equal(world, sentWorld) {
			sentWorld = world
			send("message", map[string]any{"world": json.RawMessage(world), "messages": messages})
		}
		select {
		case <-changed:
		case <-langChanged:
		case <-ctx.Done():
			return
		}
	}
}

func (d *demo) openDashboard(w http.ResponseWriter, r *http.Request) error {
	link, err := control.GetDashboardLink.Call(r.Context(), control.NewClient(d.home, 2*downTime), control.DashboardRequest{})
	if err == nil {
		http.Redirect(w, r, link.Link, http.StatusSeeOther)
	}
	return err
}

func (d *demo) say(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxUpload)
	if err := r.ParseMultipartForm(maxUpload); err != nil {
		return fmt.Errorf("a message and its files may take up to 100 MB: %w", err)
	}
	from, err := d.tenant.person(r.FormValue("as"))
	if err != nil {
		return err
	}
	content, err := contentOf(strings.ReplaceAll(r.FormValue("text"), "\r\n", "\n"), r.MultipartForm.File["file"])
	if err != nil {
		return err
	}
	m, err := d.tenant.Post(sim.Draft{
		From: from, Chat: d.tenant.chat(r.FormValue("chat")), Content: content,
		ReplyTo: cmp.Or(r.FormValue("topic"), r.FormValue("quote")), InThread: r.FormValue("topic") != "",
	})
	if err != nil {
		return plainly(err)
	}
	return json.NewEncoder(w).Encode(map[string]string{"id": m.ID})
}

// contentOf picks the message type that Feishu's own client would.
func contentOf(text string, uploads []*multipart.FileHeader) (sim.Content, error) {
	var resources []*sim.Resource
	for _, upload := range uploads {
		file, err := upload.Open()
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		if strings.HasPrefix(http.DetectContentType(data), "image/") {
			resources = append(resources, sim.NewImage(data))
		} else {
			resources = append(resources, sim.NewFile(upload.Filename, data))
		}
	}
	switch voice, spoken := voiceOf(text); {
	case len(resources) == 0 && spoken:
		return voice, nil
	case len(resources) == 0:
		return sim.Text(text), nil
	case len(resources) == 1 && strings.TrimSpace(text) == "":
		return sim.Attachment(resources[0]), nil
	default:
		return sim.Captioned(text, resources...), nil
	}
}

func (d *demo) act(ctx context.Context, r actRequest) (sim.Toast, error) {
	by, err := d.tenant.person(r.As)
	if err != nil {
		return sim.Toast{}, err
	}
	toast, err := d.tenant.Act(ctx, sim.Action{By: by, MessageID: r.Message, Control: r.Control, Input: r.Input, Form: r.Form, Stale: true})
	return toast, plainly(err)
}

// plainly puts the simulator's refusal into words for a person, who has no use for its code.
func plainly(err error) error {
	const noAnswer = 200341
	refusal, coded := errors.AsType[*sim.Error](err)
	switch {
	case err == nil:
		return nil
	case !coded:
		return texts.DemoRefused.With(err)
	case refusal.Code == noAnswer:
		return texts.DemoClickLost
	}
	return texts.DemoRefused.With(refusal.Msg)
}

// download shows an image, and offers anything else for saving, so that no file runs as a page.
func (d *demo) download(w http.ResponseWriter, r *http.Request) error {
	m, _ := d.tenant.Message(r.PathValue("message"))
	i := slices.IndexFunc(m.Resources, func(res *sim.Resource) bool { return res.Key == r.PathValue("key") })
	if i < 0 {
		return api.NotFound(errors.New("there is no such file"))
	}
	file := m.Resources[i]
	if !file.IsImage() {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	}
	http.ServeContent(w, r, "", m.Created, bytes.NewReader(file.Data))
	return nil
}

package nodeimport

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"botmux/lark/feature/alerts"
	"botmux/store"
)

// connector is what botmux for Node calls a webhook.
type connector struct {
	ID, Name string
	Enabled  bool
	Verify   struct {
		Type, SecretRef string
		alerts.Signing
	}
	Target struct {
		Mode, Kind, BotID, ChatID, WorkflowID string
		AllowChats                            []string
	}
	PromptEnvelope struct {
		Instruction     string
		HeaderAllowlist []string
	}
	LifecycleExtractors struct{ DedupKey string }
	Idempotency         struct {
		KeyPath  string
		Disabled bool
	}
	TopicMessage        struct{ Mode string }
	SuppressFinalOutput bool
	CreatedAt           time.Time
}

func (im *importer) connectors() error {
	path := filepath.Join(im.data, "connectors.json")
	var file struct{ Connectors []json.RawMessage }
	if err := readJSON(path, &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		im.notef("%s was skipped: %v", path, err)
	}
	for _, raw := range file.Connectors {
		var named struct{ ID string }
		_ = json.Unmarshal(raw, &named) // bring reports it
		if err := bring(im, &im.Webhooks, store.Key("connector", named.ID), record{path, named.ID, raw}, im.connector); err != nil {
			return err
		}
	}
	if im.Webhooks.Added > 0 && im.Home.Getenv("BOTMUX_WEBHOOK_LISTEN") == "" {
		im.notef("botmux for Node took webhooks on port 7891; to keep their addresses, put BOTMUX_WEBHOOK_LISTEN=0.0.0.0:7891 in %s", im.Home.Path(".env"))
	}
	return nil
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (im *importer) connector(c connector) error {
	bot, err := im.bot(c.Target.BotID)
	if err != nil {
		return err
	}
	secret, err := im.secret(c.Verify.SecretRef)
	if err != nil || secret == "" || c.ID == "" {
		return badf("it lacks an id, or its secret cannot be read from webhook-secrets.json with webhook-master.key: %w", cmp.Or(err, fs.ErrInvalid))
	}
	spec := alerts.Spec{
		Name: c.Name, Bot: bot.AppID, Prompt: c.PromptEnvelope.Instruction, Headers: c.PromptEnvelope.HeaderAllowlist,
		GroupBy: c.LifecycleExtractors.DedupKey, IDField: c.Idempotency.KeyPath, IgnoreIDs: c.Idempotency.Disabled,
		Verify: alerts.VerifyToken, AllowSessions: true, Paused: !c.Enabled,
	}
	if c.Verify.Type != "token" {
		spec.Verify, spec.Signing = alerts.VerifySignature, c.Verify.Signing
	}
	if c.Target.Kind == "workflow" {
		spec.Prompt, spec.Workflow = "", c.Target.WorkflowID
	}
	switch name := cmp.Or(c.Name, c.ID); {
	case c.Target.Mode == "dynamic" && len(c.Target.AllowChats) == 0:
		spec.AllowChats = []string{alerts.AnyChat}
	case c.Target.Mode == "dynamic":
		spec.AllowChats = c.Target.AllowChats
	case c.Target.ChatID == "":
		spec.Paused = true
		im.notef("the webhook %q made a group for each incident, and here opens a topic; it is paused until you run: botmux webhook edit %s --chat oc_… --no-paused", name, c.ID)
	default:
		spec.Chat = c.Target.ChatID
	}
	if c.SuppressFinalOutput || cmp.Or(c.TopicMessage.Mode, "default") != "default" {
		im.notef("the webhook %q has topicMessage or suppressFinalOutput, which are not used: its card and its answer are posted", cmp.Or(c.Name, c.ID))
	}
	return alerts.Import(im.tx, c.ID, secret, spec, c.CreatedAt)
}

// secret decrypts one of Node's secrets: AES-256-GCM, with every part in URL-safe Base64.
func (im *importer) secret(ref string) (string, error) {
	var file struct {
		Secrets map[string]struct{ IV, Tag, Ciphertext string }
	}
	master, err := os.ReadFile(filepath.Join(im.data, "webhook-master.key"))
	err = cmp.Or(err, readJSON(filepath.Join(im.data, "webhook-secrets.json"), &file))
	decode := func(text string) []byte {
		data, malformed := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(strings.TrimSpace(text)))
		err = cmp.Or(err, malformed)
		return data
	}
	sealed := file.Secrets[ref]
	key, iv, data := decode(string(master)), decode(sealed.IV), append(decode(sealed.Ciphertext), decode(sealed.Tag)...)
	if err != nil {
		return "", err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return "", err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil || len(iv) != gcm.NonceSize() {
		return "", cmp.Or(err, errors.New("it is not in the file"))
	}
	plain, err := gcm.Open(nil, iv, data, nil)
	return string(plain), err
}

// Package demo runs the real daemon against the simulated Feishu, with a chat
// page on loopback. All that it writes is in one temporary directory.
package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"botmux/adapters"
	"botmux/adapters/mockmodel"
	"botmux/assets/texts"
	"botmux/control/webauth"
	"botmux/lark/contacts"
	"botmux/store/config"
)

// Options say what a demo runs.
type Options struct {
	CLI       adapters.Adapter
	MockModel bool
	Lang      texts.Lang
	Port      int // of the chat page; 0 picks a free one
	Self      string
	Environ   []string
	// Ready is told the page's address, and the home, once the bots are connected.
	Ready func(link, home string)

	probe *probe // takes the place of a person
}

type demo struct {
	cli      adapters.Traits
	mode     mode
	home     config.Home
	projects string
	tenant   *tenant
	apiURL   string
	daemon   *daemonProcess

	alerting sync.Mutex
	hook     demoWebhook

	mu          sync.Mutex
	lang        texts.Lang
	langChanged chan struct{}
}

// Run serves the demo until ctx ends, and then removes all of it.
func Run(ctx context.Context, options Options) (err error) {
	dir, err := os.MkdirTemp("", "botmux-demo-")
	if err != nil {
		return err
	}
	d := &demo{
		cli: options.CLI.Traits(), mode: options.mode(), tenant: newTenant(options.Lang),
		home: config.Home{Dir: filepath.Join(dir, "botmux")}, projects: filepath.Join(dir, "projects"),
		langChanged: make(chan struct{}),
	}
	defer func() { err = errors.Join(err, d.cleanUp(context.WithoutCancel(ctx), dir)) }()
	model, err := mockmodel.Start(mockmodel.Options{Pace: 30 * time.Millisecond, Cues: d.cues()})
	if err != nil {
		return err
	}
	defer model.Close()
	env, err := d.environment(dir, model.URL, options.Environ)
	if err != nil {
		return err
	}
	if options.probe != nil {
		err = options.probe.prepare(d.home)
	} else {
		err = d.addHost(env)
	}
	if err != nil {
		return err
	}
	d.daemon = &daemonProcess{self: options.Self, dir: dir, home: d.home, env: env, crashes: make(chan struct{})}
	return d.serve(ctx, options)
}

func (d *demo) serve(ctx context.Context, options Options) error {
	api, err := listen(ctx, 0)
	if err != nil {
		return err
	}
	defer api.Close()
	page, err := listen(ctx, options.Port)
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	defer page.Close()
	d.daemon.env = append(d.daemon.env, contacts.DemoPageVar+"=http://"+page.Addr().String())
	d.apiURL = "http://" + api.Addr().String()
	if err := errors.Join(makeProjects(ctx, d.projects), d.configure(options.Lang)); err != nil {
		return err
	}

	secret := rand.Text()
	chat := webauth.Gate{Page: "demo", Secret: func() string { return secret }, Routes: d.routes()}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serveHTTP(ctx, api, withTranscriber(d.tenant)) })
	group.Go(func() error { return serveHTTP(ctx, page, chat.Handler()) })
	group.Go(func() error { return d.daemon.Run(ctx) })
	group.Go(func() error {
		err := d.awaitBots(ctx)
		if err == nil && options.probe != nil {
			return options.probe.run(ctx, d.tenant)
		}
		if err == nil && ctx.Err() == nil {
			options.Ready(webauth.Link("http://"+page.Addr().String(), secret), d.home.Dir)
		}
		return err
	})
	return group.Wait()
}

func listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (d *demo) awaitBots(ctx context.Context) error {
	timeout := time.After(time.Minute)
	for _, bot := range d.tenant.bots {
		for changed := d.tenant.Changed(); d.tenant.Connections(bot) == 0; changed = d.tenant.Changed() {
			select {
			case <-changed:
			case <-ctx.Done():
				return nil
			case <-timeout:
				log, _ := os.ReadFile(d.home.LogFile())
				return fmt.Errorf("%s did not connect. The daemon's log:\n%s", bot.Name, log)
			}
		}
	}
	return nil
}

// configure writes bots.json, which the daemon reloads.
func (d *demo) configure(lang texts.Lang) error {
	if lang != texts.Zh && lang != texts.En {
		return fmt.Errorf("the language must be zh or en, not %q", lang)
	}
	var cliPath string
	if d.mode != modeScripted {
		cliPath, _ = exec.LookPath(d.cli.Binary) // the one that was chosen, whatever a login shell does to PATH
	}
	var bots []map[string]any
	for i, bot := range d.tenant.bots {
		bots = append(bots, map[string]any{
			"name": strings.ToLower(bot.Name), "larkAppId": bot.AppID, "larkAppSecret": bot.Secret, "larkBaseUrl": d.apiURL,
			"cliId": d.cli.ID, "cliPathOverride": cliPath, "disableCliBypass": true, "lang": lang,
			"workingDir": d.projects, "defaultWorkingDir": d.project(),
			"allowedUsers": []string{d.tenant.people[0].Email}, "regularGroupMentionMode": config.MentionTopic,
			"autoStartOnNewTopic": i == 0, // a newcomer who forgets the @ still gets an answer
			"speechToText":        map[string]string{"url": d.apiURL},
		})
	}
	data, err := json.MarshalIndent(bots, "", "  ")
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := config.WriteFile(d.home.BotsFile(), data, 0o600); err != nil {
		return err
	}
	close(d.langChanged)
	d.lang, d.langChanged = lang, make(chan struct{})
	return nil
}

func (d *demo) language() (texts.Lang, <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lang, d.langChanged
}

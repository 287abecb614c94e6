package setup

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skip2/go-qrcode"

	"botmux/lark"
	"botmux/session/backoff"
	"botmux/store/config"
)

const (
	askTimeout = 15 * time.Second
	// In seconds, for when Feishu does not say.
	defaultInterval, defaultLifetime = 5, 600
)

// Registered is the app that a scan made.
type Registered struct {
	AppID, Secret, Brand string
	Scanner              string // an open_id, if Feishu told
}

// accounts are the hosts of each brand that register apps.
type accounts struct{ feishu, lark string }

// Register has a person create an app by scanning the link that show is given,
// or add what botmux needs to the app of bot, if it has one.
//
// The SDK has this flow too, but its link does not open in Lark, and it gives up at the first network error.
func Register(ctx context.Context, bot config.Bot, show func(link string)) (Registered, error) {
	hosts := accounts{cmp.Or(bot.LarkBaseURL, "https://accounts.feishu.cn"), cmp.Or(bot.LarkBaseURL, "https://accounts.larksuite.com")}
	app, err := hosts.register(ctx, bot, show)
	if err != nil {
		err = fmt.Errorf("no app was created: %w; run `botmux setup` again, or create the app in the developer console and pass --app-id", err)
	}
	return app, err
}

// answer is what an accounts host says, to a beginning or to a poll.
type answer struct {
	Device    string `json:"device_code"`
	UserCode  string `json:"user_code"`
	Link      string `json:"verification_uri_complete"`
	Interval  int    `json:"interval"`
	ExpiresIn int    `json:"expires_in"`
	ExpireIn  int    `json:"expire_in"`

	AppID  string `json:"client_id"`
	Secret string `json:"client_secret"`
	User   struct {
		ID    string `json:"open_id"`
		Brand string `json:"tenant_brand"`
	} `json:"user_info"`

	Error  string `json:"error"`
	Detail string `json:"error_description"`
}

func (a accounts) register(ctx context.Context, bot config.Bot, show func(link string)) (Registered, error) {
	// It begins on Feishu's host for both brands.
	begun, err := ask(ctx, a.feishu, url.Values{
		"action": {"begin"}, "archetype": {"PersonalAgent"}, "auth_method": {"client_secret"}, "request_user_info": {"open_id tenant_brand"},
	})
	if err != nil {
		return Registered{}, err
	}
	link, err := url.Parse(begun.Link)
	if err != nil || begun.Device == "" || link.Host == "" {
		return Registered{}, fmt.Errorf("%s gave no QR code (%s)", a.feishu, cmp.Or(begun.Detail, begun.Error, "and no reason"))
	}
	query := link.Query()
	query.Set("user_code", cmp.Or(begun.UserCode, query.Get("user_code")))
	page := link.Scheme + "://" + link.Host + link.Path
	if bot.Brand == config.BrandLark { // whose app calls the page that Feishu names expired
		page = bot.BaseURL() + "/page/cli"
	}
	show(page + "?" + withWishes(query, bot.AppID).Encode())

	lifetime := time.Duration(cmp.Or(begun.ExpiresIn, begun.ExpireIn, defaultLifetime)) * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, lifetime, errExpired)
	defer cancel()
	return a.await(ctx, begun, bot.Brand)
}

var errExpired = errors.New("the QR code has expired")

// await polls until the scan has made an app. The scanner's brand overrules the one that was given.
func (a accounts) await(ctx context.Context, begun answer, brand string) (Registered, error) {
	host, moved, pause := a.feishu, false, time.Duration(cmp.Or(begun.Interval, defaultInterval))*time.Second
	for {
		polled, trouble := ask(ctx, host, url.Values{"action": {"poll"}, "device_code": {begun.Device}})
		if told := polled.User.Brand; told == config.BrandLark || told == config.BrandFeishu && brand != "" {
			brand = told
		}
		switch {
		case trouble != nil: // the app may exist by now, and only a poll gives its secret
		case polled.AppID != "" && polled.Secret != "":
			return Registered{AppID: polled.AppID, Secret: polled.Secret, Brand: brand, Scanner: polled.User.ID}, nil
		case polled.User.Brand == config.BrandLark && !moved:
			host, moved = a.lark, true
			continue
		case polled.Error == "slow_down":
			pause += defaultInterval * time.Second
		case polled.Error == "access_denied":
			return Registered{}, errors.New("the request was declined on the phone")
		case polled.Error == "expired_token":
			return Registered{}, errExpired
		case polled.Error != "" && polled.Error != "authorization_pending":
			return Registered{}, fmt.Errorf("%s says %s", host, cmp.Or(polled.Detail, polled.Error))
		}
		if !backoff.Sleep(ctx, pause) {
			return Registered{}, errors.Join(context.Cause(ctx), trouble)
		}
	}
}

func ask(ctx context.Context, host string, form url.Values) (said answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, host+"/oauth/v1/app/registration", strings.NewReader(form.Encode()))
	if err != nil {
		return said, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return said, err
	}
	defer resp.Body.Close()
	if json.NewDecoder(resp.Body).Decode(&said) != nil || resp.StatusCode >= http.StatusInternalServerError {
		return answer{}, fmt.Errorf("%s answered with HTTP status %d", host, resp.StatusCode)
	}
	return said, nil
}

// withWishes adds to a link's query which app it is for, and what botmux needs of that.
func withWishes(query url.Values, app string) url.Values {
	type object = map[string]any
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_ = json.NewEncoder(packer).Encode(object{ // a buffer takes every write
		"scopes":    object{"tenant": lark.Names(lark.NeededScopes())},
		"events":    object{"items": object{"tenant": lark.Names(lark.NeededEvents())}},
		"callbacks": object{"items": []string{lark.ClickEvent}},
	})
	_ = packer.Close()
	query.Set("addons", base64.RawURLEncoding.EncodeToString(packed.Bytes()))
	// Feishu documents add-ons only for links that bear its SDK's marks.
	query.Set("from", "sdk")
	query.Set("tp", "sdk")
	query.Set("source", "go-sdk/botmux")
	if app == "" {
		query.Set("createOnly", "true") // or a second bot could take over the first one's app
	} else {
		query.Set("clientID", app)
	}
	return query
}

// QRCode draws link for a terminal, black on white whatever the terminal's colours.
func QRCode(link string) (string, error) {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return "", err
	}
	var drawing strings.Builder
	for line := range strings.Lines(code.ToSmallString(false)) {
		drawing.WriteString("\x1b[97;40m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n")
	}
	return drawing.String(), nil
}

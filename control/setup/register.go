package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/larksuite/oapi-sdk-go/v3/scene/registration"
	"github.com/skip2/go-qrcode"

	"botmux/lark"
	"botmux/store/config"
)

// Registered is the app that a scan made.
type Registered struct {
	AppID, Secret, Brand string
	Scanner              string // an open_id, if Feishu told
}

// Register has a person create an app by scanning the link that show is given,
// or add what botmux needs to the app of bot, if it has one.
func Register(ctx context.Context, bot config.Bot, show func(link string)) (Registered, error) {
	options := &registration.Options{
		Source: "botmux", AppID: bot.AppID, CreateOnly: bot.AppID == "",
		Domain: bot.LarkBaseURL, LarkDomain: bot.LarkBaseURL,
		Addons: &registration.AppAddons{
			Scopes:    registration.AppAddonsScopes{Tenant: lark.Names(lark.NeededScopes())},
			Events:    registration.AppAddonsEvents{Items: registration.AppAddonsEventItems{Tenant: lark.Names(lark.NeededEvents())}},
			Callbacks: registration.AppAddonsCallbacks{Items: []string{lark.ClickEvent}},
		},
		OnQRCode: func(info *registration.QRCodeInfo) { show(info.URL) },
	}
	if bot.Brand == config.BrandLark {
		options.Domain = cmp.Or(bot.LarkBaseURL, "https://accounts.larksuite.com")
	}
	result, err := registration.RegisterApp(ctx, options)
	if err != nil {
		return Registered{}, explainRegistration(err)
	}
	app := Registered{AppID: result.ClientID, Secret: result.ClientSecret, Brand: bot.Brand}
	if user := result.UserInfo; user != nil {
		if app.Scanner = user.OpenID; user.TenantBrand == config.BrandLark {
			app.Brand = config.BrandLark
		}
	}
	return app, nil
}

func explainRegistration(err error) error {
	switch {
	case errors.As(err, new(*registration.AccessDeniedError)):
		err = errors.New("the request was declined on the phone")
	case errors.As(err, new(*registration.ExpiredError)):
		err = errors.New("the QR code has expired")
	}
	return fmt.Errorf("no app was created: %w; run `botmux setup` again, or create the app in the developer console and pass --app-id", err)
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

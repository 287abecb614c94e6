package config

import (
	"cmp"
	"strconv"
	"time"

	"botmux/assets/texts"
)

// Bot is one entry of bots.json: a Feishu app and the CLI behind it. In a loaded
// Bot the defaults are filled in, ids are trimmed and ~ is expanded. Its slices
// and maps are shared and must not be changed.
type Bot struct {
	Index       int    `json:"-"` // position in the file
	AppID       string `json:"larkAppId"`
	AppSecret   string `json:"larkAppSecret"`
	Brand       string `json:"brand" oneof:"feishu lark"`
	LarkBaseURL string `json:"larkBaseUrl"` // see BaseURL
	Name        string `json:"name"`        // unique; the index if not set
	DisplayName string `json:"displayName"`

	CLI              string    `json:"cliId"` // if absent, filled in by the daemon
	CLIPath          string    `json:"cliPathOverride"`
	WrapperCLI       string    `json:"wrapperCli"`
	LaunchShell      string    `json:"launchShell"`
	Model            string    `json:"model"`
	Effort           string    `json:"reasoningEffort" oneof:"minimal low medium high xhigh max ultra"`
	Env              Variables `json:"env"`
	Backend          string    `json:"backendType" oneof:"tmux pty"` // empty: tmux where it works
	DisableCLIBypass bool      `json:"disableCliBypass"`
	StartupCommands  []string  `json:"startupCommands"`
	// Passthrough lists further CLI commands, in lower case and with their slash.
	Passthrough        []string `json:"customPassthroughCommands"`
	PassthroughForAll  bool     `json:"customPassthroughForAll"` // or else they are the operators'
	MaxLiveWorkers     int      `json:"maxLiveWorkers"`          // 0 is no limit
	IdleSuspendMinutes float64  `json:"idleSuspendMinutes"`      // see SuspendAfter

	Sandbox        bool         `json:"sandbox"` // confine every session, and not only those in which a guest writes
	SandboxPaths   SandboxPaths `json:"sandboxPaths"`
	SandboxNetwork *bool        `json:"sandboxNetwork"` // nil: ask about each host; false: the model alone
	SandboxHosts   []string     `json:"sandboxHosts"`
	TrustGuests    bool         `json:"trustGuests"`
	// Node's older names. Once loaded, they are part of Sandbox and SandboxPaths.
	ReadIsolation bool     `json:"readIsolation"`
	HidePaths     []string `json:"sandboxHidePaths"`
	DenyPaths     []string `json:"readDenyExtraPaths"`
	ReadOnlyPaths []string `json:"sandboxReadonlyPaths"`

	// Host names the machine in config.json on which its sessions start; empty for this one.
	Host string `json:"host"`
	// WorkingDirs are the roots of the repository picker; there is at least one.
	// WorkingDir is the first of them, and the default directory.
	WorkingDir        string   `json:"workingDir"`
	WorkingDirs       []string `json:"workingDirs"`
	NoRootNamed       bool     `json:"-"`                 // so the only root is the home directory
	DefaultWorkingDir string   `json:"defaultWorkingDir"` // if set, there is no picker
	SameDir           *bool    `json:"botToBotSameDir"`   // see JoinsDirectories

	AllowedUsers      []string            `json:"allowedUsers"`
	OwnerOpenID       string              `json:"ownerOpenId"`
	AllowedChatGroups []string            `json:"allowedChatGroups"`
	ChatGrants        map[string][]string `json:"chatGrants"`
	GlobalGrants      []string            `json:"globalGrants"`
	OncallChats       []OncallChat        `json:"oncallChats"`
	DefaultOncall     DefaultOncall       `json:"defaultOncall"`
	AutoboundChats    []string            `json:"defaultOncallAutoboundChats"`

	MessageQuota          MessageQuota `json:"messageQuota"`
	GrantDurationMs       int64        `json:"grantDefaultDurationMs"` // of a new grant; 0 is for ever
	RestrictGrantCommands bool         `json:"restrictGrantCommands"`
	// These two limit the grants in the file. A key is "chat:CHAT:OPEN_ID" or "global:OPEN_ID".
	QuotaState  map[string]Quota  `json:"quotaState"`
	GrantExpiry map[string]Expiry `json:"grantExpiryState"`

	P2PMode             string `json:"p2pMode" oneof:"thread chat group"` // never "group" once loaded
	P2POpen             bool   `json:"p2pOpen"`
	MentionMode         string `json:"regularGroupMentionMode" oneof:"always topic never ambient"`
	AutoStartOnNewTopic bool   `json:"autoStartOnNewTopic"`

	ReplyMode      ReplyMode            `json:"regularGroupReplyMode"` // see ReplyModeIn
	ChatReplyModes map[string]ReplyMode `json:"chatReplyModes"`

	Lang                 texts.Lang `json:"lang" oneof:"zh en"`
	BrandLabel           *string    `json:"brandLabel"` // nil: botmux's own; empty: none
	DisableStreamingCard bool       `json:"disableStreamingCard"`
	MonthlyCallBudget    uint       `json:"monthlyCallBudget"`                         // of Feishu calls; 0 is none
	UsageDisplay         string     `json:"usageDisplay" oneof:"streaming footer off"` // see ShowsUsage
	UsageInFooter        *bool      `json:"showUsageInCardFooter"`                     // false is Node's older way to say "off"
	NoCardChats          []string   `json:"noCardChats"`
	DisableTerminalTurns bool       `json:"disableTerminalTurns"` // do not post what was typed in the terminal

	Zone *time.Location `json:"-"` // Settings.Zone, in which the chat is shown every time

	Further []any `json:"-"` // a pointer to each feature's own fields
}

// Of returns the fields of a bot's entry that a feature has declared as T.
func Of[T any](bot Bot) (fields T) {
	for _, further := range bot.Further {
		if own, is := further.(*T); is {
			return *own
		}
	}
	return fields
}

// SandboxPaths adjust what a confined CLI sees.
type SandboxPaths struct {
	ReadWrite []string `json:"readWrite"`
	ReadOnly  []string `json:"readOnly"`
	Deny      []string `json:"deny"`
}

// MessageQuota is how many messages a new grant, and each member of an oncall group, gets. 0 is no limit.
type MessageQuota struct {
	DefaultLimit int `json:"defaultLimit"`
}

// Quota is how many messages a grant allows, and how many of them are gone.
type Quota struct {
	Limit int `json:"limit"`
	Used  int `json:"used"`
}

// Expiry is when a grant ends.
type Expiry struct {
	ExpiresAt int64 `json:"expiresAt"` // epoch ms
}

// OncallChat binds a chat to a directory and lets all its members talk.
type OncallChat struct {
	ChatID     string `json:"chatId"`
	WorkingDir string `json:"workingDir"`
}

// DefaultOncall binds every unbound group at its next new session. Once loaded,
// it is Enabled only if it has a WorkingDir.
type DefaultOncall struct {
	Enabled    bool   `json:"enabled"`
	WorkingDir string `json:"workingDir"`
	Since      int64  `json:"since"` // epoch ms; kept but not checked
}

// Values of Bot.Brand, Bot.P2PMode and Bot.MentionMode. The first of each is the default.
const (
	BrandFeishu = "feishu"
	BrandLark   = "lark"

	P2PThread = "thread"
	P2PChat   = "chat"

	MentionAlways  = "always"
	MentionTopic   = "topic"
	MentionNever   = "never"
	MentionAmbient = "ambient"
)

// BaseURL is the address of the bot's API and long connection, without a trailing slash.
func (b Bot) BaseURL() string { return cmp.Or(b.LarkBaseURL, b.ConsoleURL()) }

// ConsoleURL is the address of the developer console of the bot's brand.
func (b Bot) ConsoleURL() string {
	if b.Brand == BrandLark {
		return "https://open.larksuite.com"
	}
	return "https://open.feishu.cn"
}

// Values of Bot.UsageDisplay.
const (
	UsageOnCard   = "streaming"
	UsageInAnswer = "footer"
)

// ShowsUsage reports whether the model, its context and the cost are shown at that place.
func (b Bot) ShowsUsage(where string) bool {
	turnedOff := b.UsageInFooter != nil && !*b.UsageInFooter && b.UsageDisplay != UsageInAnswer
	return cmp.Or(b.UsageDisplay, UsageOnCard) == where && !turnedOff
}

// JoinsDirectories reports whether the bot starts in the directory of another bot that works in the same topic.
func (b Bot) JoinsDirectories() bool { return b.SameDir == nil || *b.SameDir }

// SuspendAfter is how long a CLI may idle before it is suspended; 0 is for ever.
func (b Bot) SuspendAfter() time.Duration {
	return time.Duration(b.IdleSuspendMinutes * float64(time.Minute))
}

// String names the bot, and keeps its secret out of anything that prints it.
func (b Bot) String() string {
	name := cmp.Or(b.Name, strconv.Itoa(b.Index))
	if b.AppID == "" {
		return "bot " + name
	}
	return "bot " + name + " (" + b.AppID + ")"
}

package config

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"botmux/store/jsonfile"
)

const (
	defaultMaxLiveWorkers = 30
	maxIdleMinutes        = 10 * 365 * 24 * 60
)

// vital are the keys whose misspelling stops a bot, since it would run with less protection than its owner meant.
func vital() []string {
	return []string{
		"disableCliBypass", "larkAppId", "larkAppSecret", "restrictGrantCommands", "grantDefaultDurationMs",
		"messageQuota", "defaultLimit", "quotaState", "limit", "used", "grantExpiryState", "expiresAt",
		"sandbox", "sandboxPaths", "sandboxNetwork", "readIsolation", "sandboxHidePaths", "readDenyExtraPaths", "sandboxReadonlyPaths",
	}
}

// declined are the settings of botmux for Node that we leave out on purpose, each with the reason.
func declined() map[string]string {
	return map[string]string{
		"writableTerminalLinkInCard": "it would hand a shell to everyone in the chat; an operator gets a link of their own from the card's button",
		"worktreeMultiPicker":        "a topic works in one checkout, which is what /diff, /undo and /merge act on; open a topic for each repository",
		"voice":                      "it has answers read aloud by another service, and here they stay text",
	}
}

// A Checker is a feature's fields that know what is wrong with them. key is the one at whose line the fault is reported.
type Checker interface {
	Check(refuse func(key, format string, args ...any))
}

// entry reads one bot.
type entry struct {
	decoder
	home     Home
	source   jsonfile.Value
	bot      Bot
	warnings []error
}

func readBot(home Home, settings Settings, index int, source jsonfile.Value, further []any) (bot Bot, warnings []error, err error) {
	e := &entry{home: home, source: source, bot: Bot{Index: index, MaxLiveWorkers: defaultMaxLiveWorkers}}
	e.unknown = e.unknownKey
	for _, defaults := range further {
		fields := reflect.New(reflect.TypeOf(defaults))
		fields.Elem().Set(reflect.ValueOf(defaults))
		e.bot.Further = append(e.bot.Further, fields.Interface())
	}
	e.decode("a bot", source, reflect.ValueOf(&e.bot).Elem())
	e.bot.Lang, e.bot.Zone = cmp.Or(e.bot.Lang, settings.Lang), settings.Zone
	e.identity()
	e.launch()
	e.directories()
	e.sandbox()
	e.chats()
	e.replyModes()
	e.limits()
	for _, fields := range e.bot.Further {
		if checked, is := fields.(Checker); is {
			checked.Check(e.refuse)
		}
	}
	return e.bot, e.warnings, e.err()
}

// at is the member named key, or else the bot itself, for the line number.
func at(bot jsonfile.Value, key string) jsonfile.Value {
	if member, ok := bot.Member(key); ok {
		return member
	}
	return bot
}

func (e *entry) refuse(key, format string, args ...any) {
	e.errs = append(e.errs, at(e.source, key).Errorf(format, args...))
}

func (e *entry) warn(key, format string, args ...any) {
	e.warnings = append(e.warnings, at(e.source, key).Errorf(format, args...))
}

func (e *entry) unknownKey(member jsonfile.Value, known []string) {
	for _, further := range e.bot.Further {
		into := reflect.ValueOf(further).Elem()
		fields := fieldsOf(into.Type())
		if !slices.Contains(known, "larkAppId") { // it is the key of some object inside the bot
			break
		}
		if _, has := fields[trim(member.Key)]; has {
			e.members(jsonfile.Value{Children: []jsonfile.Value{member}}, into)
			return
		}
		known = slices.AppendSeq(known, maps.Keys(fields))
	}
	off := slices.Contains([]string{"null", "false", `""`, "{}", "[]"}, strings.Join(strings.Fields(string(member.Raw)), ""))
	meant := jsonfile.Suggest(member.Key, known)
	why, isDeclined := declined()[trim(member.Key)]
	switch {
	case isDeclined && off: // which is what we do
	case isDeclined:
		e.warnings = append(e.warnings, member.Errorf("%q is ignored on purpose: %s", member.Key, why))
	case slices.Contains(known, "readWrite") && !off:
		e.errs = append(e.errs, member.Errorf(`%q is not a setting; "sandboxPaths" has "readWrite", "readOnly" and "deny"`, member.Key))
	case slices.Contains(vital(), meant) && (!off || meant == "sandboxNetwork"): // there, false is the strict value
		e.errs = append(e.errs, member.Errorf("%q is not a setting; did you mean %q?", member.Key, meant))
	default:
		e.warnings = append(e.warnings, ignored(member, known))
	}
}

func (e *entry) identity() {
	b := &e.bot
	b.Name = cmp.Or(b.Name, strconv.Itoa(b.Index))
	b.Brand = cmp.Or(b.Brand, BrandFeishu)
	if strings.ContainsFunc(b.Name+b.AppID, unicode.IsControl) {
		e.refuse("name", `"name" or "larkAppId" holds a line break or another control character`)
		b.Name, b.AppID = strconv.Itoa(b.Index), ""
	}
	if b.AppID == "" {
		e.refuse("larkAppId", `"larkAppId" is missing; copy it from the app's credentials page in the developer console`)
	}
	if b.AppSecret == "" {
		e.refuse("larkAppSecret", `"larkAppSecret" is missing; copy it from the app's credentials page in the developer console`)
	}
	if b.LarkBaseURL = strings.TrimRight(b.LarkBaseURL, "/"); b.LarkBaseURL != "" {
		if u, err := url.Parse(b.LarkBaseURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			e.refuse("larkBaseUrl", `"larkBaseUrl" must be an address that starts with https:// or http://`)
		}
	}
}

func (e *entry) launch() {
	b := &e.bot
	b.CLI = strings.ToLower(b.CLI)
	b.CLIPath, b.LaunchShell = e.home.program(b.CLIPath), e.home.program(b.LaunchShell)
	if b.Backend = cmp.Or(b.Backend, strings.ToLower(e.home.Getenv("BACKEND_TYPE"))); !slices.Contains([]string{"", "tmux", "pty"}, b.Backend) {
		e.refuse("backendType", `"backendType", and the variable BACKEND_TYPE, must be one of: tmux, pty`)
	}
	b.IdleSuspendMinutes = min(b.IdleSuspendMinutes, maxIdleMinutes)
	for _, name := range slices.Sorted(maps.Keys(b.Env)) {
		if Reserved(name) {
			e.warn("env", "%q in \"env\" is reserved and is ignored", name)
			delete(b.Env, name)
		}
	}
	b.StartupCommands = tidy(b.StartupCommands, slashed)
	b.Passthrough = tidy(b.Passthrough, func(command string) string { return slashed(strings.ToLower(command)) })
}

// Reserved reports whether a variable is botmux's own or an app's credential,
// and so must not pass from the user's files to a CLI.
func Reserved(variable string) bool {
	return variable == "BOTMUX" || strings.HasPrefix(variable, "BOTMUX_") || strings.HasPrefix(variable, "LARK_APP_")
}

func (e *entry) directories() {
	b, directory := &e.bot, e.home.directory
	if b.Host != "" && !strings.EqualFold(b.Host, LocalHost) {
		directory = directoryAfar
	}
	if b.WorkingDirs = tidy(b.WorkingDirs, directory); len(b.WorkingDirs) == 0 {
		b.WorkingDirs = tidy(e.home.splitDirs(b.WorkingDir), directory)
	}
	if len(b.WorkingDirs) == 0 {
		b.WorkingDirs, b.NoRootNamed = []string{directory("~")}, true
	}
	b.WorkingDir = b.WorkingDirs[0]
	b.DefaultWorkingDir = directory(b.DefaultWorkingDir)
	b.DefaultOncall.WorkingDir = directory(b.DefaultOncall.WorkingDir)
	if b.DefaultOncall.Enabled && b.DefaultOncall.WorkingDir == "" {
		b.DefaultOncall.Enabled = false
		e.warn("defaultOncall", `"defaultOncall" is off because it has no "workingDir"`)
	}
	for i, chat := range b.OncallChats {
		if chat.ChatID == "" || chat.WorkingDir == "" {
			e.refuse("oncallChats", `each entry of "oncallChats" needs a "chatId" and a "workingDir"`)
		}
		b.OncallChats[i].WorkingDir = directory(chat.WorkingDir)
	}
}

func (e *entry) sandbox() {
	b := &e.bot
	b.Sandbox = b.Sandbox || b.ReadIsolation || e.home.IsOn("BOTMUX_SANDBOX")
	b.SandboxPaths.Deny = slices.Concat(b.SandboxPaths.Deny, b.HidePaths, b.DenyPaths)
	b.SandboxPaths.ReadOnly = slices.Concat(b.SandboxPaths.ReadOnly, b.ReadOnlyPaths)
	b.SandboxHosts = SplitIDs(b.SandboxHosts...)
	for _, paths := range []*[]string{&b.SandboxPaths.ReadWrite, &b.SandboxPaths.ReadOnly, &b.SandboxPaths.Deny} {
		*paths = tidy(*paths, e.home.directory)
	}
}

func (e *entry) chats() {
	b := &e.bot
	for _, ids := range []*[]string{&b.AllowedUsers, &b.AllowedChatGroups, &b.GlobalGrants, &b.AutoboundChats, &b.NoCardChats} {
		*ids = SplitIDs(*ids...)
	}
	for chat, ids := range b.ChatGrants {
		b.ChatGrants[chat] = SplitIDs(ids...)
	}
	if len(b.AllowedUsers) == 0 {
		e.warn("allowedUsers", `"allowedUsers" is empty, so nobody can operate this bot; add your email address or open_id`)
	}
	if b.P2PMode == "group" {
		e.warn("p2pMode", `"p2pMode": "group" is ignored on purpose: it would leave a group behind for every direct message; "thread" is used`)
		b.P2PMode = ""
	}
	b.P2PMode = cmp.Or(b.P2PMode, P2PThread)
	b.MentionMode = cmp.Or(b.MentionMode, MentionAlways)
}

var grantKey = regexp.MustCompile(`^(chat:[^:\s]+|global):[^:\s]+$`)

// limits refuses a limit that would bind nobody, and so leave a grant without one.
func (e *entry) limits() {
	const form = `%q in %q must be "chat:CHAT_ID:OPEN_ID" or "global:OPEN_ID", with %q above 0`
	for key, quota := range e.bot.QuotaState {
		if !grantKey.MatchString(key) || quota.Limit == 0 {
			e.refuse("quotaState", form, key, "quotaState", "limit")
		}
	}
	for key, expiry := range e.bot.GrantExpiry {
		if !grantKey.MatchString(key) || expiry.ExpiresAt == 0 {
			e.refuse("grantExpiryState", form, key, "grantExpiryState", "expiresAt")
		}
	}
}

// directory makes a path absolute. A relative one starts at the user's home
// directory, since a service has no current directory to speak of.
func (h Home) directory(path string) string { return h.ReadPath(path, h.UserDir()) }

// directoryAfar is directory for another machine, which alone knows where its ~ is.
func directoryAfar(typed string) string {
	switch path := PlainPath(typed); {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case path == "~" || strings.HasPrefix(path, "~/"):
		return strings.TrimRight(path, "/")
	default:
		return "~/" + path
	}
}

// program reads a program's path. A bare name or a relative path is left to be looked up at launch.
func (h Home) program(typed string) string {
	if plain := h.Expand(PlainPath(typed)); !filepath.IsAbs(plain) {
		return plain
	}
	return h.ReadPath(typed)
}

// splitDirs takes "a, b" for two directories, unless there is one of that very name.
func (h Home) splitDirs(list string) []string {
	if strings.ContainsAny(list, ",，") && IsDir(h.directory(list)) {
		return []string{list}
	}
	return SplitIDs(list)
}

// tidy trims each item, drops the empty ones and passes the rest through change.
func tidy(items []string, change func(string) string) []string {
	var kept []string
	for _, item := range items {
		if item = trim(item); item != "" {
			item = change(item)
		}
		if item != "" {
			kept = append(kept, item)
		}
	}
	return kept
}

// SplitIDs returns the trimmed items, and takes "a, b" for two.
func SplitIDs(items ...string) []string {
	return tidy(strings.FieldsFunc(strings.Join(items, ","), func(r rune) bool { return r == ',' || r == '，' }), trim)
}

func slashed(command string) string { return "/" + strings.TrimLeft(command, "/／") }

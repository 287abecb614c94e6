// Package voice finds the words of a voice message, through the endpoint or the command that a bot's
// owner has named. Package bot downloads the audio, keeps the message's place and shows what was heard.
package voice

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/session/shellenv"
	"botmux/store/config"
)

// Feature is this package, for the list in main.go.
var Feature = command.Feature{Settings: Settings{}, New: newParts}

const (
	defaultMaxSeconds     = 600
	defaultTimeoutSeconds = 120
	// maxAudio is what OpenAI's endpoint takes. It also bounds a message that does not say how long it is.
	maxAudio = 25 << 20
	// maxAnswer bounds what is read from an endpoint or a command.
	maxAnswer = 128 << 10
	// mostCommands run at once, since each may take all of the machine.
	mostCommands = 2
)

type ears struct {
	command.Env
	shells  func() *shellenv.Source
	running chan struct{} // a place for each command
}

func newParts(env command.Env) command.Parts {
	e := ears{Env: env, running: make(chan struct{}, mostCommands)}
	e.shells = sync.OnceValue(func() *shellenv.Source { return shellenv.New(shellenv.Env(env.Home.Env).List(), env.CLIs(), env.Log) })
	return command.Parts{Transcriber: e.transcriber}
}

func (e ears) transcriber(bot config.Bot, length time.Duration) (command.Transcribe, error) {
	s := config.Of[Settings](bot).SpeechToText
	longest := cmp.Or(s.MaxSeconds, defaultMaxSeconds)
	switch {
	case s.URL == "" && len(s.Command) == 0:
		return nil, turnedOff
	case length.Seconds() > float64(longest):
		return nil, tooLong.With(longest)
	}
	return func(ctx context.Context, path string) (string, error) {
		switch file, err := os.Stat(path); {
		case err != nil:
			return "", err
		case file.Size() == 0:
			return "", silent
		case file.Size() > maxAudio:
			return "", tooLarge.With(maxAudio >> 20)
		}
		hear := e.post
		if s.URL == "" {
			hear = e.run
		}
		text, err := hear(ctx, bot, path)
		if err != nil {
			return "", err
		}
		return wordsIn(text)
	}, nil
}

// within gives hear the bot's time limit.
func within(ctx context.Context, s SpeechToText, hear func(context.Context) (string, error)) (string, error) {
	seconds := cmp.Or(s.TimeoutSeconds, defaultTimeoutSeconds)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	text, err := hear(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = timedOut.With(seconds)
	}
	return text, err
}

// asides are how Whisper writes what is no speech: [BLANK_AUDIO], (wind blowing), *coughs*.
var asides = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^\]]*\]|\([^)]*\)|（[^）]*）|\*[^*]*\*`) })

// wordsIn returns a transcript as one line of plain text, or refuses one in which nothing was said.
func wordsIn(text string) (string, error) {
	text = strings.Join(strings.Fields(card.Printable(strings.ToValidUTF8(strings.TrimPrefix(text, "\uFEFF"), "\uFFFD"))), " ")
	if !strings.ContainsFunc(asides().ReplaceAllString(text, ""), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return "", silent
	}
	return text, nil
}

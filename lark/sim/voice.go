package sim

import "time"

// Voice is a voice message. It can mention nobody.
func Voice(audio []byte, length time.Duration) Content {
	r := NewFile("audio.opus", audio)
	return Raw("audio", encode(object{"file_key": r.Key, "duration": length.Milliseconds()}), r)
}

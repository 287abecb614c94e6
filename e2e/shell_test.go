package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/assets/texts"
	"botmux/terminal/testtool"
)

// withBashrc is a world whose user has bash, with a profile that does not source the given .bashrc.
func withBashrc(t *testing.T, bashrc string) (w *world, bash string) {
	t.Parallel()
	bash = testtool.Need(t, "bash")
	w, home := newWorld(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, ".bash_profile"), []byte("export FROM_PROFILE=login\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(home, ".bashrc"), []byte(bashrc+"\n"), 0o600))
	w.env = append(w.env, "HOME="+home, "SHELL="+bash)
	return w.start(), bash
}

func TestTheCLIGetsWhatOnlyBashrcExports(t *testing.T) {
	w, _ := withBashrc(t, "export FROM_RC=terminal")
	w.answer(w.open("[[run echo $FROM_PROFILE-$FROM_RC]]"), "login-terminal")
}

func TestTheTopicAndDoctorSayThatTheShellsEnvironmentCannotBeHad(t *testing.T) {
	w, bash := withBashrc(t, "exec /bin/sh")
	topic := w.open("[[run echo from-$FROM_PROFILE]]")
	w.answer(topic, "from-login")
	w.answer(topic, texts.ShellEndedEarly.Zh)
	said, _, _ := w.try("doctor")
	expectIn(t, said, texts.ShellEnvIncomplete.With(bash+" -i", texts.ShellEndedEarly).En)
}

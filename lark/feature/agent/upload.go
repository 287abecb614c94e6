package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"botmux/lark"
)

var errTooLarge = errors.New("too large")

// CheckFile says why the file at path cannot be sent, if it cannot.
func CheckFile(path string) error {
	_, err := withFile(path, lark.MaxFile, func(io.Reader) (string, error) { return "", nil })
	return err
}

func upload(ctx context.Context, path string, limit int64, put func(io.Reader) (string, error)) (key string, err error) {
	err = lark.Persist(ctx, func() (err error) {
		key, err = withFile(path, limit, put)
		return err
	})
	return key, err
}

func withFile(path string, limit int64, use func(io.Reader) (string, error)) (string, error) {
	// Opening a pipe would block, so it is looked at first.
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file; pack a directory into an archive", path)
	case info.Size() == 0:
		return "", fmt.Errorf("%s is empty, and Feishu takes no empty file", path)
	case info.Size() > limit:
		return "", fmt.Errorf("%s is %w: Feishu's limit is %d MB", path, errTooLarge, limit>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	key, err := use(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

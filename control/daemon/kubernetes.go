package daemon

import (
	"context"
	"errors"
	"time"

	"botmux/session"
	"botmux/session/backoff"
	"botmux/session/host"
	"botmux/session/host/kube"
	"botmux/store"
	"botmux/store/config"
)

const tidyEvery = 10 * time.Minute

// clusters keeps where each Kubernetes host was first found, if its entry does not say.
const clusters = store.Bucket[string]("kubernetes-contexts")

func (d *daemon) cluster(name string, entry config.Kubernetes) host.Transport {
	return kube.New(kube.Config{Kubernetes: entry, Name: name, Home: d.Home, Log: d.log, Installation: d.installationID, Remember: d.rememberCluster})
}

func (d *daemon) rememberCluster(key string, current func() (string, error)) (string, error) {
	value, found, err := clusters.Load(d.db, key)
	if found || err != nil {
		return value, err
	}
	if value, err = current(); err != nil {
		return "", err
	}
	err = d.db.Update(func(tx *store.Tx) error {
		if first, found, _ := clusters.Get(tx, key); found {
			value = first
		}
		return clusters.Put(tx, key, value)
	})
	return value, err
}

// keepTidy clears away the pods and volumes that no session needs.
func (d *daemon) keepTidy(ctx context.Context) error {
	for wait := time.Duration(0); backoff.Sleep(ctx, wait); wait = tidyEvery {
		for name, entry := range d.config.Current().Settings.Hosts {
			err := d.sessions.Hosts.Tidy(ctx, name, func(id string) host.Need {
				info, err := d.sessions.Info(id)
				return needOf(name, info, err, entry.Kubernetes.KeepDays)
			})
			if err != nil && ctx.Err() == nil {
				d.log.Warn("cannot look for pods and volumes that were left behind", "host", name, "error", err)
			}
		}
	}
	return nil
}

// needOf goes by the stored session, because just after a start no actor holds its machine yet.
func needOf(name string, info session.Info, err error, keepDays *int) host.Need {
	switch {
	case errors.Is(err, session.ErrNotFound):
		return host.NeedsNothing
	case err != nil || info.Host == name && info.Status != session.Closed && (info.Status != session.Asleep || info.PID != 0):
		return host.NeedsMachine
	case info.Status == session.Closed && keepDays != nil && time.Since(info.Closed).Hours()/24 >= float64(*keepDays):
		return host.NeedsNothing
	}
	return host.NeedsDisk
}

package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"botmux/control"
	"botmux/lark/api"
	"botmux/session"
	"botmux/session/host"
)

func (s *Server) listVolumes(ctx context.Context, _ api.None) (control.Volumes, error) {
	all := control.Volumes{Volumes: []control.Volume{}}
	for _, name := range s.Hosts.Names() {
		depot := s.Hosts.Depot(name)
		if depot == nil {
			continue
		}
		disks, err := depot.Disks(ctx)
		if err != nil {
			all.Errors = append(all.Errors, fmt.Sprintf("the host %s: %v", name, err))
		}
		for _, disk := range disks {
			info, err := s.Sessions.Info(disk.Session)
			volume := control.Volume{Disk: disk, Host: name, State: control.VolumeOpen, Title: info.Title}
			if errors.Is(err, session.ErrNotFound) {
				volume.State = control.VolumeOrphan
			} else if info.Status == session.Closed {
				volume.State = control.VolumeClosed
			}
			all.Volumes = append(all.Volumes, volume)
		}
	}
	return all, nil
}

func (s *Server) deleteVolume(ctx context.Context, ref control.VolumeRef) (volume control.Volume, err error) {
	all, _ := s.listVolumes(ctx, api.None{})
	id := strings.ToLower(strings.TrimSpace(ref.ID))
	found := slices.DeleteFunc(all.Volumes, func(v control.Volume) bool { return v.Name != id && (id == "" || !strings.HasPrefix(v.Session, id)) })
	switch {
	case len(found) == 0 && len(all.Errors) > 0:
		return volume, errors.New(strings.Join(all.Errors, "; "))
	case len(found) == 0:
		return volume, api.NotFound(fmt.Errorf("no volume is called %q; `botmux volumes` lists them", ref.ID))
	case len(found) > 1:
		return volume, api.Refuse(fmt.Errorf("%q fits %d volumes; give the name that `botmux volumes` shows", ref.ID, len(found)))
	}
	if volume = found[0]; volume.State == control.VolumeOpen && !ref.Force {
		return volume, api.Refuse(fmt.Errorf("%s holds the conversation of an open topic; close that first", volume.Name))
	}
	erased, err := s.Hosts.Erase(ctx, host.Address{Host: volume.Host, Session: volume.Session}, ref.Force)
	switch {
	case errors.Is(err, host.ErrInUse):
		return volume, api.Refuse(fmt.Errorf("%s is in use by its topic's pod; close the topic, and try again when the CLI has ended", volume.Name))
	case err == nil && !erased:
		return volume, api.Refuse(fmt.Errorf("%s may hold work that was never pushed, as `botmux volumes` shows; to lose that, add --force", volume.Name))
	}
	return volume, err
}

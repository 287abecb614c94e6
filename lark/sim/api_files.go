package sim

import (
	"bytes"
	"encoding/binary"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	maxImageBytes    = 10 << 20
	maxFileBytes     = 30 << 20
	maxDownloadBytes = 100 << 20
	maxImageSide     = 12000
	maxGIFSide       = 2000
)

func (s *Server) uploadImage(r *request) (any, *Error) {
	data, err := r.upload("image", maxImageBytes)
	switch {
	case err != nil:
		return nil, err
	case r.FormValue("image_type") != "message":
		return nil, refuse(codeBadUpload, "Invalid request param: image_type")
	case !strings.HasPrefix(http.DetectContentType(data), "image/"):
		return nil, refuse(234011, "Can't regonnize the image format.")
	case tooManyPixels(data):
		return nil, refuse(234039, "Image resolution exceeds limit.")
	}
	image := NewImage(data)
	image.owner = r.app
	s.uploads[image.Key] = image
	return object{"image_key": image.Key}, nil
}

// tooManyPixels reads the size from the fixed headers of PNG and GIF. The image
// packages would add their start-up cost to every run of the binary.
func tooManyPixels(data []byte) bool {
	switch kind := http.DetectContentType(data); {
	case kind == "image/png" && len(data) >= 24:
		return max(binary.BigEndian.Uint32(data[16:]), binary.BigEndian.Uint32(data[20:])) > maxImageSide
	case kind == "image/gif" && len(data) >= 10:
		return max(binary.LittleEndian.Uint16(data[6:]), binary.LittleEndian.Uint16(data[8:])) > maxGIFSide
	}
	return false
}

func (s *Server) uploadFile(r *request) (any, *Error) {
	data, err := r.upload("file", maxFileBytes)
	if err != nil {
		return nil, err
	}
	file := NewFile(r.FormValue("file_name"), data)
	file.owner, file.fileType = r.app, r.FormValue("file_type")
	if file.Name == "" || !slices.Contains([]string{"opus", "mp4", "pdf", "doc", "xls", "ppt", "stream"}, file.fileType) {
		return nil, refuse(codeBadUpload, "Invalid request param: file_name or file_type")
	}
	s.uploads[file.Key] = file
	return object{"file_key": file.Key}, nil
}

func (r *request) upload(part string, limit int) ([]byte, *Error) {
	var data []byte
	if file, _, err := r.FormFile(part); err == nil {
		defer file.Close()
		if data, err = io.ReadAll(file); err != nil {
			return nil, refuse(codeBadUpload, "Invalid request param: %v", err)
		}
	} else {
		data = []byte(r.FormValue(part)) // a part without a file name
	}
	switch {
	case len(data) == 0:
		return nil, refuse(234010, "File's size can't be 0.")
	case len(data) > limit:
		return nil, refuse(234006, "The file size exceed the max value.")
	}
	return data, nil
}

func (s *Server) download(r *request) (any, *Error) {
	m, err := s.liveMessage(r)
	if err != nil {
		return nil, err
	}
	if m.Type == "interactive" || m.Type == "sticker" || m.Type == "merge_forward" && !s.rules.ForwardDownloads {
		return nil, refuse(234043, "Unsupported message type.")
	}
	resources := m.allResources()
	i := slices.IndexFunc(resources, func(res *Resource) bool { return res.Key == r.PathValue("key") })
	if i < 0 {
		return nil, refuse(234003, "File not in msg.")
	}
	resource, kind := resources[i], "file"
	if resource.IsImage() {
		kind = "image"
	}
	switch {
	case r.query("type") != kind:
		return nil, refuse(codeBadUpload, "Invalid request param: type must be %s", kind)
	case resource.size() > maxDownloadBytes:
		return nil, refuse(234037, "Downloaded file size exceeds limit.")
	}
	return resource, nil
}

func (b Body) allResources() []*Resource {
	all := slices.Clone(b.Resources)
	for _, m := range b.Forwarded {
		all = append(all, m.allResources()...)
	}
	return all
}

func (r *Resource) size() int64 { return max(r.Size, int64(len(r.Data))) }

func writeResource(w http.ResponseWriter, r *Resource) {
	w.Header().Set("Content-Type", http.DetectContentType(r.Data))
	w.Header().Set("Content-Length", strconv.FormatInt(r.size(), 10))
	if r.Name != "" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": r.Name}))
	}
	_, _ = io.CopyN(w, io.MultiReader(bytes.NewReader(r.Data), zeros{}), r.size()) // the caller may have left
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

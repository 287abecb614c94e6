package lark

import (
	"cmp"
	"context"
	"slices"
	"strings"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
)

// Self returns the app's own bot. It is also the cheapest check of the credentials.
func (c *Client) Self(ctx context.Context) (Person, error) {
	var answer struct {
		Bot struct {
			ID   string `json:"open_id"`
			Name string `json:"app_name"`
		} `json:"bot"`
	}
	err := c.do(ctx, request{api: "GET /bot/v3/info"}, &answer)
	return Person{ID: answer.Bot.ID, Name: answer.Bot.Name, Bot: true}, err
}

// User looks a person up by open_id or union_id.
func (c *Client) User(ctx context.Context, id string) (Person, error) {
	found, err := call[struct {
		User struct {
			ID      string `json:"open_id"`
			UnionID string `json:"union_id"`
			Name    string `json:"name"`
		} `json:"user"`
	}](ctx, c, request{api: "GET /contact/v3/users/:id", params: byID(id), query: larkcore.QueryParams{"user_id_type": {idType(id)}}})
	return Person{ID: found.User.ID, UnionID: found.User.UnionID, Name: found.User.Name}, err
}

// OpenIDs maps e-mail addresses, in lower case, and mobile numbers to open_ids.
// Those that the app cannot see are left out.
func (c *Client) OpenIDs(ctx context.Context, addresses []string) (map[string]string, error) {
	const batch = 50
	var emails []string
	var queries []contacts
	for _, address := range addresses {
		if strings.Contains(address, "@") {
			emails = append(emails, strings.ToLower(address))
			continue
		}
		// A number may come back with or without its + and its country's code, and without
		// them a Chinese one reads like an American one. Asked for alone, it cannot be mistaken.
		queries = append(queries, contacts{Mobiles: []string{address}})
	}
	for some := range slices.Chunk(emails, batch) {
		queries = append(queries, contacts{Emails: some})
	}
	ids := map[string]string{}
	for _, query := range queries {
		found, err := call[struct {
			Users []struct {
				ID    string `json:"user_id"`
				Email string `json:"email"`
			} `json:"user_list"`
		}](ctx, c, request{api: "POST /contact/v3/users/batch_get_id", query: larkcore.QueryParams{"user_id_type": {"open_id"}}, body: query})
		if err != nil {
			return nil, err
		}
		for _, user := range found.Users {
			if address := cmp.Or(append(query.Mobiles, user.Email)...); user.ID != "" && address != "" {
				ids[strings.ToLower(address)] = user.ID
			}
		}
	}
	return ids, nil
}

type contacts struct {
	Emails  []string `json:"emails,omitempty"`
	Mobiles []string `json:"mobiles,omitempty"`
}

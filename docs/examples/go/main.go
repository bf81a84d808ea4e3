// Searches through antfacets with opensearch-go 5, shows the facet, and selects each topic that you type.
//
//	go run . http://127.0.0.1:9280 INDEX WORDS
//
// For a secured cluster, set OPENSEARCH_USER and OPENSEARCH_PASSWORD.
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/opensearch-project/opensearch-go/v5"
	"github.com/opensearch-project/opensearch-go/v5/opensearchapi"
)

const field = "_topics.all"

type object = map[string]any

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: go run . URL INDEX WORDS")
	}
	url, index, words := os.Args[1], os.Args[2], os.Args[3]
	client := must(opensearchapi.NewClient(opensearchapi.Config{Client: opensearch.Config{
		Addresses: []string{url},
		Username:  os.Getenv("OPENSEARCH_USER"),
		Password:  os.Getenv("OPENSEARCH_PASSWORD"),
	}}))
	search := func(body object) *opensearchapi.SearchResp {
		body["query"] = object{"multi_match": object{"query": words}}
		request := opensearchapi.SearchReq{Indices: []string{index}, BodyReader: bytes.NewReader(must(json.Marshal(body)))}
		return must(client.Search(context.Background(), &request))
	}

	facet := search(object{"aggs": object{"topics": object{"terms": object{"field": field}}}}).Aggregations["topics"]
	var topics struct {
		Buckets []struct {
			Key      string `json:"key"`
			DocCount int    `json:"doc_count"`
		} `json:"buckets"`
	}
	if err := json.Unmarshal(facet.RawJSON(), &topics); err != nil {
		log.Fatal(err)
	}
	for _, topic := range topics.Buckets {
		fmt.Printf("%s (%d)\n", topic.Key, topic.DocCount)
	}

	fmt.Println("Type a topic to select it:")
	for typed := bufio.NewScanner(os.Stdin); typed.Scan(); {
		clicked := search(object{"post_filter": object{"term": object{field: typed.Text()}}})
		fmt.Printf("%d hits\n", must(clicked.Hits.Total.TotalHits()).Value)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

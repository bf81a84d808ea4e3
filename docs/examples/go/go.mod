module topics

go 1.26.8

require github.com/opensearch-project/opensearch-go/v5 v5.0.1

require (
	github.com/rs/dnscache v0.0.0-20230804202142-fc85eb664529 // indirect
	golang.org/x/sync v0.23.0 // indirect
)

import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Scanner;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.core5.http.HttpHost;
import org.opensearch.client.opensearch.OpenSearchClient;
import org.opensearch.client.opensearch._types.FieldValue;
import org.opensearch.client.opensearch._types.query_dsl.Query;
import org.opensearch.client.transport.OpenSearchTransport;
import org.opensearch.client.transport.httpclient5.ApacheHttpClient5TransportBuilder;

/**
 * Searches through antfacets with opensearch-java, shows the facet, and selects each topic that you type.
 *
 * <pre>
 * mvn compile
 * java -cp 'target/classes:target/dependency/*' Topics http://127.0.0.1:9280 INDEX WORDS
 * </pre>
 *
 * For a secured cluster, set OPENSEARCH_USER and OPENSEARCH_PASSWORD.
 */
public class Topics {
    private static final String FIELD = "_topics.all";

    public static void main(String[] args) throws IOException, URISyntaxException {
        if (args.length != 3) {
            System.err.println("usage: Topics URL INDEX WORDS");
            System.exit(2);
        }
        String index = args[1];
        Query query = Query.of(q -> q.multiMatch(m -> m.query(args[2])));

        try (var transport = connect(HttpHost.create(args[0]))) {
            var client = new OpenSearchClient(transport);
            var found = client.search(
                    s -> s.index(index).query(query).aggregations("topics", a -> a.terms(t -> t.field(FIELD))),
                    Object.class);
            for (var topic : found.aggregations().get("topics").sterms().buckets().array()) {
                System.out.println(topic.key() + " (" + topic.docCount() + ")");
            }

            System.out.println("Type a topic to select it:");
            for (var typed = new Scanner(System.in); typed.hasNextLine(); ) {
                var key = FieldValue.of(typed.nextLine());
                var clicked = client.search(
                        s -> s.index(index).query(query).postFilter(f -> f.term(t -> t.field(FIELD).value(key))),
                        Object.class);
                System.out.println(clicked.hits().total().value() + " hits");
            }
        }
    }

    private static OpenSearchTransport connect(HttpHost host) {
        var logins = new BasicCredentialsProvider();
        String user = System.getenv("OPENSEARCH_USER");
        if (user != null) {
            char[] password = System.getenv().getOrDefault("OPENSEARCH_PASSWORD", "").toCharArray();
            logins.setCredentials(new AuthScope(host), new UsernamePasswordCredentials(user, password));
        }
        return ApacheHttpClient5TransportBuilder.builder(host)
                .setHttpClientConfigCallback(http -> http.setDefaultCredentialsProvider(logins))
                .build();
    }
}

openapi: 3.1.0
info:
  title: antfacets
  version: 0.4.0
  description: >-
    The sidecar's own routes, and the `topics` object that it adds to a search.
    Every other request goes to the cluster, and is described by the cluster's own specification.
servers:
  - url: http://127.0.0.1:9280

paths:
  /_antfacets/health:
    get:
      operationId: health
      summary: Whether the process serves
      responses:
        "200":
          description: It does.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}

  /_antfacets/ready:
    get:
      operationId: ready
      summary: Whether searches can be sent here
      responses:
        "200":
          description: The kernels are warm and the cluster can be reached. Finding that out takes no login.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ready}}}
        "503": {$ref: "#/components/responses/Error", description: The kernels are being compiled or the cluster does not answer.}

  /_antfacets/metrics:
    get:
      operationId: metrics
      summary: Metrics, summed over the workers
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}

  /_antfacets/cluster:
    post:
      operationId: cluster
      summary: The topics of hits that come from anywhere
      description: >-
        The cluster is not asked. All documents are clustered, unless `topics.window` keeps only the first ones.
        `topics.fields` names the keys to read in place of `title` and `snippet`.
      parameters:
        - $ref: "#/components/parameters/window"
        - $ref: "#/components/parameters/algorithm"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/budget"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/List"}
      responses:
        "200":
          description: The topics, or in `status` and `reason` why there are none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Topics"}
        "400": {$ref: "#/components/responses/Error", description: "A bad body or parameter, or over 2,000 documents."}
        "413": {$ref: "#/components/responses/Error", description: The body is over 10 MB after inflating.}

  /_antfacets/ui:
    get:
      operationId: page
      summary: The search page
      responses:
        "200":
          description: The page.
          content:
            text/html:
              schema: {type: string}
        "404": {$ref: "#/components/responses/Error", description: The setting `ui` is off.}

  /_antfacets/openapi.yaml:
    get:
      operationId: openapi
      summary: This file
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml:
              schema: {type: string}

  /_algorithms:
    get:
      operationId: algorithms
      summary: The names of the algorithms
      responses:
        "200":
          description: The default comes first. The Carrot2 plugin's names are included, and stand for the default.
          content:
            application/json:
              schema:
                type: object
                required: [algorithms]
                properties:
                  algorithms: {type: array, minItems: 1, items: {type: string}}

  /{index}/_search:
    post:
      operationId: search
      summary: The cluster's search, with topics
      description: >-
        GET works alike, and so does each item of an `_msearch`. The body may aggregate on the field `_topics` with
        `terms`, and select on it with `term`, `terms`, `match`, `match_phrase` and `exists`. The field `_topics.all`
        counts all matches. It takes no `exists`, but also `significant_terms`, `cardinality` and `composite`.
      parameters:
        - $ref: "#/components/parameters/index"
        - name: topics
          in: query
          description: Adds or leaves out the key `topics`. By default, a search for text gets it.
          schema: {type: boolean}
        - $ref: "#/components/parameters/window"
        - $ref: "#/components/parameters/algorithm"
        - $ref: "#/components/parameters/fields"
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/budget"
      requestBody:
        content:
          application/json:
            schema: {type: object}
      responses:
        "200":
          description: The cluster's reply, with one more key.
          content:
            application/json:
              schema:
                type: object
                properties:
                  topics: {$ref: "#/components/schemas/Topics"}
        "400": {$ref: "#/components/responses/Error", description: "A bad parameter, query or use of `_topics`."}
        "413": {$ref: "#/components/responses/Error", description: The body names `_topics` and is over 10 MB.}
        "502": {$ref: "#/components/responses/Error", description: The cluster cannot be reached.}
        "503": {$ref: "#/components/responses/Error", description: A selected topic cannot be resolved.}
        "504": {$ref: "#/components/responses/Error", description: "The cluster, or a selected topic, took too long."}

  /{index}/_search_with_clusters:
    post:
      operationId: searchWithClusters
      summary: A search whose own hits are clustered, in the shape of the Carrot2 plugin
      parameters:
        - $ref: "#/components/parameters/index"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [search_request, query_hint, field_mapping]
              properties:
                search_request: {type: object}
                query_hint: {type: string}
                field_mapping: {type: object, additionalProperties: {type: array, items: {type: string}}}
                algorithm: {type: string}
                max_hits: {type: integer}
      responses:
        "200":
          description: The cluster's reply, with two more keys.
          content:
            application/json:
              schema:
                type: object
                required: [clusters, info]
                properties:
                  clusters: {type: array, items: {$ref: "#/components/schemas/Carrot2Cluster"}}
                  info: {type: object, additionalProperties: {type: string}}
        "400": {$ref: "#/components/responses/Error", description: A bad request.}

components:
  parameters:
    index:
      name: index
      in: path
      required: true
      description: Indices, aliases or patterns, with commas between them.
      schema: {type: string}
    window:
      name: topics.window
      in: query
      description: How many hits to cluster. A value above the setting `max_window` is lowered to it.
      schema: {type: integer, minimum: 1}
    algorithm:
      name: topics.algorithm
      in: query
      schema: {$ref: "#/components/schemas/Algorithm"}
    fields:
      name: topics.fields
      in: query
      description: The fields to read.
      explode: false
      schema: {type: array, minItems: 1, items: {type: string}}
    query:
      name: topics.query
      in: query
      description: What was searched for. Its words are never a label by themselves.
      schema: {type: string}
    budget:
      name: topics.budget
      in: query
      description: Seconds. A value above the setting `budget` is lowered to it.
      schema: {type: number, exclusiveMinimum: 0}

  responses:
    Error:
      description: An error, in OpenSearch's envelope.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    Algorithm:
      type: string
      enum: [ants, ants-2007, csabc]

    List:
      type: object
      required: [docs]
      properties:
        query: {type: [string, "null"]}
        docs:
          type: array
          maxItems: 2000
          items:
            type: [object, string]
            description: A string is a snippet. 1,000 characters of each document are read.
            properties:
              id: {type: [string, number, "null"], description: "By default, the document's number from 1."}
              _index: {type: string, description: Repeated in the reply.}
              title: {$ref: "#/components/schemas/Text"}
              snippet: {$ref: "#/components/schemas/Text"}

    Text:
      type: [string, array, "null"]
      description: No label runs across two values of an array.
      items: {type: string}

    Topics:
      type: object
      required: [status, took, window, algorithm, buckets, other]
      additionalProperties: false
      properties:
        status:
          type: string
          enum: [complete, capped, skipped, failed]
          description: >-
            `capped` is the best that was found by the deadline. `skipped` means shed under load, switched off, or no
            text to read.
        reason: {type: string, description: Comes with every status but `complete`.}
        confidence: {type: number, minimum: 0, maximum: 1, description: The expected share of good labels.}
        took: {type: integer, minimum: 0, description: The milliseconds that the sidecar added.}
        window: {type: integer, minimum: 0, maximum: 2000, description: The number of hits clustered.}
        algorithm: {$ref: "#/components/schemas/Algorithm"}
        buckets:
          type: array
          description: Largest first. A hit may be in several.
          items: {$ref: "#/components/schemas/Bucket"}
        other:
          type: object
          description: The hits that fit no topic. The key `_other` selects them.
          required: [doc_count, hits]
          additionalProperties: false
          properties:
            doc_count: {type: integer, minimum: 0}
            hits: {type: array, items: {$ref: "#/components/schemas/Hit"}}
      if: {properties: {status: {const: complete}}}
      else: {required: [reason]}

    Bucket:
      type: object
      required: [key, doc_count, score, hits, topics]
      additionalProperties: false
      properties:
        key: {type: string, minLength: 1, description: "Plain text. Unique in a reply at all levels, ignoring case."}
        doc_count: {type: integer, minimum: 1}
        score: {type: number, minimum: 0, maximum: 1, description: How well the hits stand apart from the others.}
        hits: {type: array, items: {$ref: "#/components/schemas/Hit"}}
        topics: {type: array, description: Subtopics., items: {$ref: "#/components/schemas/Bucket"}}

    Hit:
      type: object
      required: [_id]
      additionalProperties: false
      properties:
        _index: {type: string, description: Absent if it is not known.}
        _id: {type: string}

    Carrot2Cluster:
      type: object
      required: [id, label]
      properties:
        id: {type: integer}
        label: {type: string}
        score: {type: number}
        phrases: {type: array, items: {type: string}}
        other_topics: {type: boolean}
        documents: {type: array, items: {type: string}}
        clusters: {type: array, items: {$ref: "#/components/schemas/Carrot2Cluster"}}

    Error:
      type: object
      required: [error, status]
      properties:
        status: {type: integer}
        error:
          type: object
          required: [type, reason, root_cause]
          properties:
            type: {type: string}
            reason: {type: string}
            root_cause: {type: array, items: {type: object, required: [type, reason]}}

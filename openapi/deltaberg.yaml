openapi: 3.1.0
info:
  title: deltaberg
  version: 0.2.0
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    An Iceberg REST catalog that serves Delta Lake tables in place.

    Every path that has `{prefix}` also answers without that segment, for the first warehouse.
    Every GET also answers HEAD. Documents that the Iceberg specifications define, such as table
    metadata, are described here in outline only. docs/rest-api.md gives the limits.
security:
  - oauth2: []
  - bearer: []
tags:
  - {name: Session, description: Tokens and client configuration}
  - {name: Read, description: "Delta tables, and native objects if there are any"}
  - {name: Write, description: "Native objects. Without `--writable`, and on any Delta table, 403."}
  - {name: Operations, description: "Refresh, health, metrics and the web page"}

paths:
  /v1/oauth/tokens:
    post:
      operationId: getToken
      tags: [Session]
      summary: Trade a client secret, or an unexpired token, for a token
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema: {$ref: "#/components/schemas/TokenRequest"}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        "400": {$ref: "#/components/responses/TokenError"}
        "401": {$ref: "#/components/responses/TokenError"}
        "408": {$ref: "#/components/responses/TokenError"}
        "413": {$ref: "#/components/responses/TokenError"}
        "429": {$ref: "#/components/responses/TokenError"}

  /v1/config:
    get:
      operationId: getConfig
      tags: [Session]
      summary: Get a warehouse's prefix and the supported endpoints
      parameters:
        - {$ref: "#/components/parameters/warehouseChoice"}
      responses:
        "200": {$ref: "#/components/responses/Config"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
    get:
      operationId: listNamespaces
      tags: [Read]
      summary: List the namespaces at the top, or in a parent
      parameters:
        - {$ref: "#/components/parameters/parent"}
        - {$ref: "#/components/parameters/pageToken"}
        - {$ref: "#/components/parameters/pageSize"}
      responses:
        "200": {$ref: "#/components/responses/Namespaces"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createNamespace
      tags: [Write]
      summary: Create a namespace
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NamespaceWithProperties"}
      responses:
        "200": {$ref: "#/components/responses/Namespace"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
    get:
      operationId: loadNamespace
      tags: [Read]
      summary: Get a namespace's properties
      responses:
        "200": {$ref: "#/components/responses/Namespace"}
        default: {$ref: "#/components/responses/Error"}
    head:
      operationId: namespaceExists
      tags: [Read]
      summary: Check that a namespace exists
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: dropNamespace
      tags: [Write]
      summary: Drop an empty namespace
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/properties:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
    post:
      operationId: updateProperties
      tags: [Write]
      summary: Set and remove a namespace's properties
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PropertyUpdates"}
      responses:
        "200": {$ref: "#/components/responses/PropertyChanges"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/tables:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
    get:
      operationId: listTables
      tags: [Read]
      summary: List the tables in a namespace
      parameters:
        - {$ref: "#/components/parameters/pageToken"}
        - {$ref: "#/components/parameters/pageSize"}
      responses:
        "200": {$ref: "#/components/responses/Identifiers"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createTable
      tags: [Write]
      summary: Create a table, or stage its creation
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewTable"}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
      - {$ref: "#/components/parameters/table"}
    get:
      operationId: loadTable
      tags: [Read]
      summary: Load a table, with every commit that finished before the request
      parameters:
        - {$ref: "#/components/parameters/snapshots"}
        - {$ref: "#/components/parameters/ifNoneMatch"}
        - {$ref: "#/components/parameters/accessDelegation"}
        - {$ref: "#/components/parameters/acceptMisreads"}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        "304": {$ref: "#/components/responses/NotModified"}
        default: {$ref: "#/components/responses/Error"}
    head:
      operationId: tableExists
      tags: [Read]
      summary: Check that a table exists, translating nothing
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: updateTable
      tags: [Write]
      summary: Commit to a table
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Commit"}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: dropTable
      tags: [Write]
      summary: Drop a table
      parameters:
        - {$ref: "#/components/parameters/purgeRequested"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
      - {$ref: "#/components/parameters/table"}
    get:
      operationId: loadCredentials
      tags: [Read]
      summary: Get a storage credential that reads one table
      responses:
        "200": {$ref: "#/components/responses/Credentials"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
      - {$ref: "#/components/parameters/table"}
    post:
      operationId: reportMetrics
      tags: [Read]
      summary: Accept a scan report, which is not kept
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MetricsReport"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/register:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
    post:
      operationId: registerTable
      tags: [Write]
      summary: Give a name to a native metadata file
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Registration"}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/tables/rename:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
    post:
      operationId: renameTable
      tags: [Write]
      summary: Rename a table
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Rename"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/transactions/commit:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
    post:
      operationId: commitTransaction
      tags: [Write]
      summary: Commit to several tables at once
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Transaction"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/views:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
    get:
      operationId: listViews
      tags: [Read]
      summary: List the views in a namespace
      parameters:
        - {$ref: "#/components/parameters/pageToken"}
        - {$ref: "#/components/parameters/pageSize"}
      responses:
        "200": {$ref: "#/components/responses/Identifiers"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createView
      tags: [Write]
      summary: Create a view
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewView"}
      responses:
        "200": {$ref: "#/components/responses/View"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/views/{view}:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
      - {$ref: "#/components/parameters/view"}
    get:
      operationId: loadView
      tags: [Read]
      summary: Load a view
      responses:
        "200": {$ref: "#/components/responses/View"}
        default: {$ref: "#/components/responses/Error"}
    head:
      operationId: viewExists
      tags: [Read]
      summary: Check that a view exists
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: replaceView
      tags: [Write]
      summary: Commit to a view
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Commit"}
      responses:
        "200": {$ref: "#/components/responses/View"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: dropView
      tags: [Write]
      summary: Drop a view
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/namespaces/{namespace}/register-view:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
      - {$ref: "#/components/parameters/namespace"}
    post:
      operationId: registerView
      tags: [Write]
      summary: Give a name to a view's metadata file
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Registration"}
      responses:
        "200": {$ref: "#/components/responses/View"}
        default: {$ref: "#/components/responses/Error"}

  /v1/{prefix}/views/rename:
    parameters:
      - {$ref: "#/components/parameters/prefix"}
    post:
      operationId: renameView
      tags: [Write]
      summary: Rename a view
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Rename"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /admin/v1/warehouses:
    get:
      operationId: listWarehouses
      tags: [Operations]
      summary: List the warehouses that the caller can see
      responses:
        "200": {$ref: "#/components/responses/Warehouses"}
        default: {$ref: "#/components/responses/Error"}

  /admin/v1/warehouses/{warehouse}/grantees:
    parameters:
      - {$ref: "#/components/parameters/warehouse"}
    get:
      operationId: listGrantees
      tags: [Operations]
      summary: Say who has which grants in a warehouse; needs an admin grant on it
      parameters:
        - name: name
          in: query
          description: Only this client, user or group, with the Delta tables that it may read
          schema: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Grantees"}
        default: {$ref: "#/components/responses/Error"}

  /admin/v1/warehouses/{warehouse}/tables:
    parameters:
      - {$ref: "#/components/parameters/warehouse"}
    get:
      operationId: listTableStates
      tags: [Operations]
      summary: List every readable table with its state, translating nothing
      responses:
        "200": {$ref: "#/components/responses/TableStates"}
        default: {$ref: "#/components/responses/Error"}

  /admin/v1/warehouses/{warehouse}/namespaces/{namespace}/tables/{table}:
    parameters:
      - {$ref: "#/components/parameters/warehouse"}
      - {$ref: "#/components/parameters/namespace"}
      - {$ref: "#/components/parameters/table"}
    get:
      operationId: describeTable
      tags: [Operations]
      summary: Load a table and summarize it, or say why it is refused
      responses:
        "200": {$ref: "#/components/responses/TableDetails"}
        default: {$ref: "#/components/responses/Error"}

  /admin/v1/warehouses/{warehouse}/namespaces/{namespace}/tables/{table}/refresh:
    parameters:
      - {$ref: "#/components/parameters/warehouse"}
      - {$ref: "#/components/parameters/namespace"}
      - {$ref: "#/components/parameters/table"}
    post:
      operationId: refreshTable
      tags: [Operations]
      summary: Translate a table now; needs an admin grant
      responses:
        "200": {$ref: "#/components/responses/Refreshed"}
        default: {$ref: "#/components/responses/Error"}

  /events:
    post:
      operationId: receiveEvents
      tags: [Operations]
      summary: Take storage events as hints to refresh tables
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StorageEvents"}
      security:
        - webhookHeader: []
        - webhookQuery: []
      responses:
        "200": {$ref: "#/components/responses/EventValidation"}
        "204": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}
    options:
      operationId: allowEvents
      tags: [Operations]
      summary: Answer the handshake of CloudEvents webhooks
      security:
        - webhookHeader: []
        - webhookQuery: []
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Error"}

  /:
    get:
      operationId: webPage
      tags: [Operations]
      summary: Get the web page
      security: []
      responses:
        "200": {$ref: "#/components/responses/WebPage"}
        default: {$ref: "#/components/responses/Error"}

  /assets/{file}:
    parameters:
      - {$ref: "#/components/parameters/file"}
    get:
      operationId: webAsset
      tags: [Operations]
      summary: Get one of the web page's files
      security: []
      responses:
        "200": {$ref: "#/components/responses/WebAsset"}
        default: {$ref: "#/components/responses/Error"}

  /health/live:
    get:
      operationId: live
      tags: [Operations]
      summary: Check that the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Error"}

  /health/ready:
    get:
      operationId: ready
      tags: [Operations]
      summary: Check that the server takes requests
      security: []
      responses:
        "200": {$ref: "#/components/responses/Health"}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      tags: [Operations]
      summary: Scrape the Prometheus metrics
      responses:
        "200": {$ref: "#/components/responses/Metrics"}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      operationId: describeApi
      tags: [Operations]
      summary: Get this description
      security: []
      responses:
        "200": {$ref: "#/components/responses/Description"}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    oauth2:
      type: oauth2
      flows:
        clientCredentials: {tokenUrl: /v1/oauth/tokens, scopes: {}}
    bearer:
      type: http
      scheme: bearer
      description: A long-lived token from the settings, or a token of a listed OIDC issuer
    webhookHeader:
      type: http
      scheme: bearer
      description: One of a warehouse's `webhook-secrets`
    webhookQuery: {type: apiKey, in: query, name: secret}

  parameters:
    prefix:
      name: prefix
      in: path
      required: true
      description: A warehouse's name
      schema: {type: string}
    acceptMisreads:
      name: X-Deltaberg-Accept-Misreads
      in: header
      description: With `true`, a reader gets a table even if it is known to misread it
      schema: {type: string}
    warehouse:
      name: warehouse
      in: path
      required: true
      description: A warehouse's name
      schema: {type: string}
    namespace:
      name: namespace
      in: path
      required: true
      description: The levels, joined by `%1F`
      schema: {type: string}
    table:
      name: table
      in: path
      required: true
      description: A space may be `%20` or `+`
      schema: {type: string}
    view:
      name: view
      in: path
      required: true
      description: A space may be `%20` or `+`
      schema: {type: string}
    file:
      name: file
      in: path
      required: true
      description: A script, style sheet or icon
      schema: {type: string}
    warehouseChoice:
      name: warehouse
      in: query
      description: Without it, the reply has no prefix and the first warehouse answers
      schema: {type: string}
    parent:
      name: parent
      in: query
      description: The levels, joined by `%1F`
      schema: {type: string}
    pageToken:
      name: pageToken
      in: query
      description: Empty for the first page. Without it, the reply holds everything.
      schema: {type: string}
    pageSize:
      name: pageSize
      in: query
      description: Without it, a page holds all that is left
      schema: {type: integer, minimum: 1}
    snapshots:
      name: snapshots
      in: query
      description: With `refs`, only the snapshots that a branch or tag names
      schema: {type: string, enum: [all, refs], default: all}
    purgeRequested:
      name: purgeRequested
      in: query
      description: Whether to delete the table's files too
      schema: {type: boolean, default: false}
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: The ETag of an earlier reply
      schema: {type: string}
    accessDelegation:
      name: X-Iceberg-Access-Delegation
      in: header
      description: A list that holds `vended-credentials` asks for a storage credential
      schema: {type: string}

  responses:
    Error:
      description: |
        400: a malformed request, or a table that cannot be served exactly, with cause and remedy.
        401: no valid token. 403: a missing privilege, or a write to a Delta table.
        404: missing, or hidden from the caller. 409: a name is taken, or a commit lost a race.
        413, 414, 431: past a limit. 503: a store failed, or a translation is still running.
      headers:
        Retry-After:
          description: Seconds to wait, with 429 and 503
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Done:
      description: Success, with no body
    NotModified:
      description: The ETag still holds
      headers:
        ETag:
          description: Given for Delta tables; the same on every replica
          schema: {type: string}
    Token:
      description: A bearer token
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Token"}
    TokenError:
      description: An error as in RFC 6749, section 5.2
      headers:
        Retry-After:
          description: Seconds to wait, with 429 and 503
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/TokenError"}
    Config:
      description: Settings for the client
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Config"}
    Namespaces:
      description: In name order
      content:
        application/json:
          schema: {$ref: "#/components/schemas/NamespacePage"}
    Namespace:
      description: A namespace
      content:
        application/json:
          schema: {$ref: "#/components/schemas/NamespaceWithProperties"}
    PropertyChanges:
      description: The keys, by what became of them
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PropertyChanges"}
    Identifiers:
      description: In name order
      content:
        application/json:
          schema: {$ref: "#/components/schemas/IdentifierPage"}
    Table:
      description: A table's metadata
      headers:
        ETag:
          description: Given for Delta tables; the same on every replica
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/LoadedTable"}
    Credentials:
      description: One credential, or none if the warehouse does not vend
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Credentials"}
    View:
      description: A view's metadata
      content:
        application/json:
          schema: {$ref: "#/components/schemas/LoadedView"}
    Health:
      description: The server is up
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Health"}
    Metrics:
      description: Prometheus's text format
      content:
        text/plain:
          schema: {type: string}
    Description:
      description: This file
      content:
        application/yaml:
          schema: {type: string}
    Warehouses:
      description: In the settings' order
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Warehouses"}
    Grantees:
      description: Clients, users and groups, with their grants
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Grantees"}
    TableStates:
      description: As this replica last learned them
      content:
        application/json:
          schema: {$ref: "#/components/schemas/TableStates"}
    TableDetails:
      description: With either `published` or `refusal`
      content:
        application/json:
          schema: {$ref: "#/components/schemas/TableDetails"}
    Refreshed:
      description: What is now published
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Refreshed"}
    EventValidation:
      description: The answer to Event Grid's subscription check
      content:
        application/json:
          schema: {$ref: "#/components/schemas/EventValidation"}
    WebPage:
      description: The same for every caller
      content:
        text/html:
          schema: {type: string}
    WebAsset:
      description: The same for every caller
      content: {text/javascript: {}, text/css: {}, image/svg+xml: {}}

  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error: {$ref: "#/components/schemas/ErrorDetail"}
    ErrorDetail:
      type: object
      required: [message, type, code]
      additionalProperties: false
      properties:
        message: {type: string}
        type: {type: string, examples: [NoSuchTableException, TableRefusedException]}
        code: {type: integer, minimum: 400, maximum: 599}
    Properties: {type: object, additionalProperties: {type: string}}
    Namespace: {type: array, items: {type: string}}
    NextPageToken: {type: [string, "null"], minLength: 1, description: Null on the last page}
    Identifier:
      type: object
      required: [namespace, name]
      additionalProperties: false
      properties:
        namespace: {$ref: "#/components/schemas/Namespace"}
        name: {type: string}
    TokenRequest:
      type: object
      description: The id and secret may come by Basic authentication instead
      required: [grant_type]
      properties:
        grant_type: {enum: [client_credentials, "urn:ietf:params:oauth:grant-type:token-exchange"]}
        client_id: {type: string}
        client_secret: {type: string}
        subject_token: {type: string}
        scope: {type: string, description: Ignored}
    Token:
      type: object
      required: [access_token, token_type, issued_token_type, expires_in]
      additionalProperties: false
      properties:
        access_token: {type: string}
        token_type: {const: bearer}
        issued_token_type: {const: "urn:ietf:params:oauth:token-type:access_token"}
        expires_in: {type: integer}
    TokenError:
      type: object
      required: [error, error_description]
      additionalProperties: false
      properties:
        error: {enum: [invalid_request, invalid_client, invalid_grant, unsupported_grant_type]}
        error_description: {type: string}
    Config:
      type: object
      required: [defaults, overrides, endpoints]
      additionalProperties: false
      properties:
        defaults: {$ref: "#/components/schemas/Properties"}
        overrides: {$ref: "#/components/schemas/Properties"}
        endpoints: {type: array, items: {type: string}}
    NamespacePage:
      type: object
      required: [namespaces]
      additionalProperties: false
      properties:
        namespaces: {type: array, items: {$ref: "#/components/schemas/Namespace"}}
        next-page-token: {$ref: "#/components/schemas/NextPageToken"}
    IdentifierPage:
      type: object
      required: [identifiers]
      additionalProperties: false
      properties:
        identifiers: {type: array, items: {$ref: "#/components/schemas/Identifier"}}
        next-page-token: {$ref: "#/components/schemas/NextPageToken"}
    NamespaceWithProperties:
      type: object
      required: [namespace]
      additionalProperties: false
      properties:
        namespace: {$ref: "#/components/schemas/Namespace"}
        properties: {$ref: "#/components/schemas/Properties"}
    PropertyUpdates:
      type: object
      properties:
        updates: {$ref: "#/components/schemas/Properties"}
        removals: {type: array, items: {type: string}}
    PropertyChanges:
      type: object
      required: [updated, removed]
      additionalProperties: false
      properties:
        updated: {type: array, items: {type: string}}
        removed: {type: array, items: {type: string}}
        missing: {type: array, items: {type: string}}
    Credential:
      type: object
      required: [prefix, config]
      additionalProperties: false
      properties:
        prefix: {type: string}
        config: {$ref: "#/components/schemas/Properties"}
    Credentials:
      type: object
      required: [storage-credentials]
      additionalProperties: false
      properties:
        storage-credentials: {type: array, items: {$ref: "#/components/schemas/Credential"}}
    LoadedTable:
      type: object
      required: [metadata]
      additionalProperties: false
      properties:
        metadata-location: {type: string, description: A standalone Iceberg file; absent while staged}
        metadata: {$ref: "#/components/schemas/TableMetadata"}
        config: {$ref: "#/components/schemas/Properties"}
        storage-credentials: {type: array, items: {$ref: "#/components/schemas/Credential"}}
    TableMetadata:
      type: object
      description: As in Iceberg's table specification
      required: [format-version, table-uuid, location, schemas, current-schema-id, partition-specs]
      properties:
        format-version: {type: integer}
        table-uuid: {type: string}
        location: {type: string}
        schemas: {type: array, items: {$ref: "#/components/schemas/Schema"}}
        current-schema-id: {type: integer}
        partition-specs: {type: array, items: {type: object}}
        properties: {$ref: "#/components/schemas/Properties"}
        current-snapshot-id: {type: [integer, "null"]}
        snapshots: {type: array, items: {$ref: "#/components/schemas/Snapshot"}}
        refs: {type: object}
    Schema:
      type: object
      required: [type, fields]
      properties:
        type: {const: struct}
        schema-id: {type: integer}
        fields: {type: array, items: {type: object}}
    Snapshot:
      type: object
      required: [snapshot-id, timestamp-ms, manifest-list, summary]
      properties:
        snapshot-id: {type: integer, description: "For a Delta table, the version, unless that is 0"}
        parent-snapshot-id: {type: integer}
        timestamp-ms: {type: integer}
        manifest-list: {type: string}
        summary: {$ref: "#/components/schemas/Properties"}
    LoadedView:
      type: object
      required: [metadata-location, metadata]
      additionalProperties: false
      properties:
        metadata-location: {type: string}
        metadata: {$ref: "#/components/schemas/ViewMetadata"}
        config: {$ref: "#/components/schemas/Properties"}
    ViewMetadata:
      type: object
      description: As in Iceberg's view specification
      required: [view-uuid, format-version, location, current-version-id, versions, schemas]
      properties:
        view-uuid: {type: string}
        format-version: {type: integer}
        location: {type: string}
        current-version-id: {type: integer}
        versions: {type: array, items: {type: object}}
        schemas: {type: array, items: {$ref: "#/components/schemas/Schema"}}
    NewTable:
      type: object
      required: [name, schema]
      properties:
        name: {type: string}
        schema: {$ref: "#/components/schemas/Schema"}
        location: {type: string}
        partition-spec: {type: object}
        write-order: {type: object}
        stage-create: {type: boolean}
        properties: {$ref: "#/components/schemas/Properties"}
    NewView:
      type: object
      required: [name, schema, view-version]
      properties:
        name: {type: string}
        schema: {$ref: "#/components/schemas/Schema"}
        view-version: {type: object}
        location: {type: string}
        properties: {$ref: "#/components/schemas/Properties"}
    Commit:
      type: object
      description: As in Iceberg's REST specification
      required: [updates]
      properties:
        identifier: {$ref: "#/components/schemas/Identifier"}
        requirements: {type: array, items: {type: object}}
        updates: {type: array, items: {type: object}}
    Transaction:
      type: object
      required: [table-changes]
      properties:
        table-changes: {type: array, items: {$ref: "#/components/schemas/Commit"}}
    Registration:
      type: object
      required: [name, metadata-location]
      properties:
        name: {type: string}
        metadata-location: {type: string}
    Rename:
      type: object
      required: [source, destination]
      properties:
        source: {$ref: "#/components/schemas/Identifier"}
        destination: {$ref: "#/components/schemas/Identifier"}
    MetricsReport: {type: object}
    Health:
      type: object
      required: [status]
      additionalProperties: false
      properties:
        status: {const: up}
    Warehouses:
      type: object
      required: [warehouses]
      additionalProperties: false
      properties:
        warehouses: {type: array, items: {type: string}}
        administered: {type: array, items: {type: string}, description: Those on which the caller has an admin grant}
        settings: {oneOf: [{$ref: "#/components/schemas/SettingsStatus"}, {type: "null"}]}
    SettingsStatus:
      type: object
      description: How the settings in force relate to the file; only for an admin of *
      required: [loaded-at, error, needs-restart, warnings]
      additionalProperties: false
      properties:
        loaded-at: {type: integer, description: Epoch milliseconds}
        error: {type: [string, "null"], description: Why the file's latest version was not applied}
        needs-restart: {type: array, items: {type: string}}
        warnings: {type: array, items: {type: string}, description: Grants and keys that match nothing}
    Grantees:
      type: object
      required: [grantees]
      additionalProperties: false
      properties:
        grantees: {type: array, items: {$ref: "#/components/schemas/Grantee"}}
        tables: {type: array, items: {$ref: "#/components/schemas/Identifier"}}
    Grantee:
      type: object
      required: [name, grants]
      additionalProperties: false
      properties:
        name: {type: string}
        grants:
          type: array
          items:
            type: object
            required: [privilege, "on"]
            properties:
              privilege: {enum: [read, write, admin]}
              "on": {type: string}
    TableStates:
      type: object
      required: [tables]
      additionalProperties: false
      properties:
        tables: {type: array, items: {$ref: "#/components/schemas/TableState"}}
    TableState:
      type: object
      required: [namespace, name, state, confirmed, version, problem]
      properties:
        namespace: {$ref: "#/components/schemas/Namespace"}
        name: {type: string}
        state: {enum: [current, behind, refused, not-loaded]}
        confirmed: {type: boolean, description: Whether it was compared with its log for this request}
        version: {type: [integer, "null"]}
        problem: {type: [string, "null"]}
    TableDetails:
      type: object
      allOf: [{$ref: "#/components/schemas/TableState"}]
      required: [may-refresh, published, refusal]
      properties:
        may-refresh: {type: boolean}
        settings: {type: [object, "null"], description: "The table's settings in force, with the settings file's keys; only for its admin"}
        readers: {type: array, items: {$ref: "#/components/schemas/ReaderFit"}}
        left-out:
          type: object
          description: The columns that `unservable-columns` excludes, each with its cause
          additionalProperties: {type: string}
        published: {oneOf: [{$ref: "#/components/schemas/PublishedTable"}, {type: "null"}]}
        refusal: {oneOf: [{$ref: "#/components/schemas/Refusal"}, {type: "null"}]}
    Refusal:
      type: object
      required: [reason, remedy]
      additionalProperties: false
      properties:
        reason: {type: string}
        remedy: {type: string}
    ReaderFit:
      type: object
      description: Whether one reader gets the table's newest version right
      required: [reader, title, version, status, faults, history-from]
      additionalProperties: false
      properties:
        reader: {type: string}
        title: {type: string}
        version: {type: string}
        status: {enum: [reads, fails, refused, misreads]}
        history-from:
          type: [integer, "null"]
          description: The oldest version that it is offered, if it would misread older ones
        faults:
          type: array
          items:
            type: object
            required: [reader, trait, effect, cause, remedy, link]
            additionalProperties: false
            properties:
              reader: {type: string}
              trait: {type: string}
              effect: {enum: [NEEDS_ROW_READER, NEEDS_FIXED_CREDENTIAL, NEEDS_SPARE_SCHEMA, FAILS, MISREADS]}
              cause: {type: string}
              remedy: {type: [string, "null"]}
              link: {type: [string, "null"]}
    PublishedTable:
      type: object
      required: [metadata-location, format-version, columns, partitioned-by, versions]
      additionalProperties: false
      properties:
        metadata-location: {type: string}
        format-version: {type: integer}
        columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
        partitioned-by: {type: array, items: {type: string}}
        versions: {type: array, items: {$ref: "#/components/schemas/Version"}}
        events: {type: array, items: {$ref: "#/components/schemas/TableEvent"}}
    TableEvent:
      type: object
      description: One of the table's latest rebuilds, cuts in history and new UUIDs
      required: [time, delta-version, kind, reason]
      additionalProperties: false
      properties:
        time: {type: string, format: date-time}
        delta-version: {type: integer}
        kind: {enum: [rebuild, history cut, new table]}
        reason: {type: string}
    Column:
      type: object
      required: [name, depth, type, comment, partition]
      additionalProperties: false
      properties:
        name: {type: string}
        depth: {type: integer}
        type: {type: string}
        comment: {type: [string, "null"]}
        partition: {type: boolean}
    Version:
      type: object
      required: [version, time, operation, rows, files, bytes]
      additionalProperties: false
      properties:
        version: {type: integer}
        time: {type: integer, description: Epoch milliseconds}
        operation: {type: string}
        rows: {type: [integer, "null"]}
        files: {type: [integer, "null"]}
        bytes: {type: [integer, "null"]}
    Refreshed:
      type: object
      required: [delta-version, metadata-location]
      additionalProperties: false
      properties:
        delta-version: {type: integer}
        metadata-location: {type: string}
    EventValidation:
      type: object
      required: [validationResponse]
      additionalProperties: false
      properties:
        validationResponse: {type: string}
    StorageEvents: {type: [object, array], description: "As MinIO, Event Grid or CloudEvents send them"}

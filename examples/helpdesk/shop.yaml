openapi: 3.1.0
info: { title: Shop, version: "1" }
paths:
  /orders/{id}:
    get:
      operationId: getOrder
      summary: An order, with its price, its age and what has been refunded.
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses: { "200": { description: The order } }
  /orders/{id}/refunds:
    post:
      operationId: refundOrder
      summary: Pays money back for an order.
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [dollars]
              properties: { dollars: { type: number, exclusiveMinimum: 0 } }
      responses: { "200": { description: The order } }
components:
  parameters:
    id: { name: id, in: path, required: true, description: The order's number, schema: { type: string } }

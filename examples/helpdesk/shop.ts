// Stands in for the shop's own API, with one made-up order.
import type { AddressInfo } from "node:net";
import express from "express";

const order = { id: "A-17", item: "Walking boots", dollars: 80, days_since_delivery: 12, refunded: 0 };

const server = express()
  .get(`/orders/${order.id}`, (_, response) => response.json(order))
  .post(`/orders/${order.id}/refunds`, express.json(), ({ body }, response) => {
    order.refunded += body.dollars;
    response.json(order);
  })
  .listen(Number(process.env.SHOP_PORT ?? 8790), "127.0.0.1", (error) => {
    if (error) throw error;
    console.log(`The shop is at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });

-- weekly_orders_2018
SELECT date_trunc('week', order_purchase_timestamp) AS week, count(*) AS orders
FROM olist_orders_dataset WHERE order_purchase_timestamp >= '2018-01-01' GROUP BY 1 ORDER BY 1;

-- freight_share_by_seller_state
SELECT s.seller_state, round((100 * sum(i.freight_value) / sum(i.price))::numeric, 2) AS freight_pct
FROM olist_order_items_dataset i JOIN olist_sellers_dataset s USING (seller_id)
GROUP BY 1 ORDER BY 1;

-- median_payment_by_instalments
SELECT payment_installments, count(*) AS payments,
       percentile_cont(0.5) WITHIN GROUP (ORDER BY payment_value) AS median
FROM olist_order_payments_dataset GROUP BY 1 ORDER BY 1;

-- orders_with_several_sellers
SELECT sellers, count(*) AS orders
FROM (SELECT order_id, count(DISTINCT seller_id) AS sellers
      FROM olist_order_items_dataset GROUP BY 1) per_order
GROUP BY 1 ORDER BY 1;

-- one_products_months
SELECT date_trunc('month', o.order_purchase_timestamp) AS month, count(*) AS items
FROM olist_order_items_dataset i JOIN olist_orders_dataset o USING (order_id)
WHERE i.product_id = (SELECT min(product_id) FROM olist_products_dataset) GROUP BY 1 ORDER BY 1;

-- interstate_revenue
SELECT c.customer_state = s.seller_state AS same_state, round(sum(i.price)::numeric, 2) AS revenue
FROM olist_order_items_dataset i JOIN olist_orders_dataset o USING (order_id)
JOIN olist_customers_dataset c USING (customer_id) JOIN olist_sellers_dataset s USING (seller_id)
GROUP BY 1 ORDER BY 1;

-- worst_rated_categories
SELECT p.product_category_name, count(*) AS reviews, round(avg(r.review_score)::numeric, 3) AS score
FROM olist_order_reviews_dataset r JOIN olist_order_items_dataset i USING (order_id)
JOIN olist_products_dataset p USING (product_id)
WHERE i.order_item_id = 1 AND p.product_category_name IS NOT NULL
GROUP BY 1 HAVING count(*) >= 200 ORDER BY 3, 1 LIMIT 10;

-- cancelled_orders_by_city
SELECT c.customer_city, count(*) AS orders
FROM olist_orders_dataset o JOIN olist_customers_dataset c USING (customer_id)
WHERE o.order_status = 'canceled' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

-- running_revenue
SELECT month, round(sum(paid) OVER (ORDER BY month)::numeric, 2) AS paid_so_far
FROM (SELECT date_trunc('month', o.order_purchase_timestamp) AS month, sum(p.payment_value) AS paid
      FROM olist_orders_dataset o JOIN olist_order_payments_dataset p USING (order_id)
      GROUP BY 1) monthly
ORDER BY 1;

-- centre_of_each_state
SELECT geolocation_state, round(avg(geolocation_lat)::numeric, 3) AS latitude
FROM olist_geolocation_dataset GROUP BY 1 ORDER BY 1;

-- heavy_products_never_sold_cheaply
SELECT count(*) AS products FROM olist_products_dataset p
WHERE p.product_weight_g > 20000 AND NOT EXISTS (
  SELECT 1 FROM olist_order_items_dataset i WHERE i.product_id = p.product_id AND i.price < 100);

-- dearest_orders
SELECT order_id, round(sum(price + freight_value)::numeric, 2) AS total
FROM olist_order_items_dataset GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;

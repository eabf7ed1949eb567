-- orders_by_weekday_and_hour
SELECT extract(isodow FROM order_purchase_timestamp) AS weekday,
       extract(hour FROM order_purchase_timestamp) >= 18 AS evening, count(*) AS orders
FROM olist_orders_dataset GROUP BY 1, 2 ORDER BY 1, 2;

-- basket_by_customer_state
SELECT c.customer_state, count(*) AS orders, round(avg(b.total)::numeric, 1) AS basket
FROM (SELECT order_id, sum(price) AS total FROM olist_order_items_dataset GROUP BY 1) b
JOIN olist_orders_dataset o USING (order_id) JOIN olist_customers_dataset c USING (customer_id)
GROUP BY 1 ORDER BY 1;

-- one_customers_history
SELECT o.order_purchase_timestamp::date AS day, o.order_status, sum(p.payment_value) AS paid
FROM olist_customers_dataset c JOIN olist_orders_dataset o USING (customer_id)
JOIN olist_order_payments_dataset p USING (order_id)
WHERE c.customer_unique_id = (SELECT max(customer_unique_id) FROM olist_customers_dataset)
GROUP BY 1, 2 ORDER BY 1, 2;

-- quarterly_scores
SELECT date_trunc('quarter', review_creation_date) AS quarter, count(*) AS reviews,
       count(*) FILTER (WHERE review_score >= 4) AS happy
FROM olist_order_reviews_dataset WHERE review_creation_date IS NOT NULL GROUP BY 1 ORDER BY 1;

-- price_bands
SELECT CASE WHEN price < 50 THEN 'low' WHEN price < 200 THEN 'middle' ELSE 'high' END AS band,
       count(*) AS items, round(sum(freight_value)::numeric, 2) AS freight
FROM olist_order_items_dataset GROUP BY 1 ORDER BY 1;

-- one_towns_sellers
SELECT s.seller_id, count(DISTINCT i.order_id) AS orders
FROM olist_sellers_dataset s JOIN olist_order_items_dataset i USING (seller_id)
WHERE s.seller_city = 'curitiba' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

-- products_bought_together
SELECT a.product_id, b.product_id AS other, count(DISTINCT a.order_id) AS orders
FROM olist_order_items_dataset a
JOIN olist_order_items_dataset b ON b.order_id = a.order_id AND b.product_id > a.product_id
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10;

-- new_customers_by_month
SELECT date_trunc('month', first_order) AS month, count(*) AS customers
FROM (SELECT c.customer_unique_id, min(o.order_purchase_timestamp) AS first_order
      FROM olist_orders_dataset o JOIN olist_customers_dataset c USING (customer_id)
      GROUP BY 1) firsts
GROUP BY 1 ORDER BY 1;

-- black_friday_payments
SELECT p.payment_type, count(*) AS payments, max(p.payment_installments) AS most_instalments
FROM olist_orders_dataset o JOIN olist_order_payments_dataset p USING (order_id)
WHERE o.order_purchase_timestamp >= '2017-11-24' AND o.order_purchase_timestamp < '2017-11-25'
GROUP BY 1 ORDER BY 1;

-- untranslated_categories
SELECT p.product_category_name, count(*) AS products
FROM olist_products_dataset p LEFT JOIN product_category_name_translation t USING (product_category_name)
WHERE t.product_category_name_english IS NULL AND p.product_category_name IS NOT NULL
GROUP BY 1 ORDER BY 1;

-- scores_of_one_category
SELECT r.review_score, count(*) AS reviews FROM olist_order_reviews_dataset r
WHERE r.order_id IN (
  SELECT i.order_id FROM olist_order_items_dataset i JOIN olist_products_dataset p USING (product_id)
  WHERE p.product_category_name = 'pet_shop')
GROUP BY 1 ORDER BY 1;

-- points_near_one_states_sellers
SELECT s.seller_city, count(*) AS points
FROM olist_sellers_dataset s
JOIN olist_geolocation_dataset g ON g.geolocation_zip_code_prefix = s.seller_zip_code_prefix
WHERE s.seller_state = 'BA' GROUP BY 1 ORDER BY 1;
